#include "tests/unit/scenes/engine/observer.h"

#include "engine/ftrace/batch.h"
#include "tests/unit/scenes/facts.h"
#include "tests/unit/scenes/metric_keys.h"

#include <errno.h>
#include <inttypes.h>

#define UNUSED __attribute__((unused))
#define TEXT(slice) (int)(slice).size, (slice).size ? (slice).data : ""

static const char *refused;
static size_t kill_count;
static size_t counter_count;

void observer_refuse(const char *call)
{
    refused = call;
}

// These lists are of the subject "frame".
void observer_begin_frame(void)
{
    static const char *const lists[] = {
        "calls", "gone",        "changed", "announced", "gone_cgroups", "changed_cgroups", "mounts",
        "cpus",  "frequencies", "gap",     "batches",   "tasks",        "statistics",      "losses",
        "anon",  "counters",    "ends",    "kills",     "demands"};
    facts_forget();
    facts_about("frame");
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        fact_list(lists[i]);
    kill_count = counter_count = 0;
}

static int note_call(const char *call)
{
    facts_about("frame");
    fact_add("calls", "%s", call);
    return refused && strcmp(refused, call) == 0 ? -EPIPE : 0;
}

static void note_metrics(const struct metric_values *values, enum metric first, enum metric end)
{
    fact_list("changes");
    for (enum metric metric = first; metric < end; metric++) {
        fact_optional(metric_short_key(metric), metric_is_present(values, metric),
                      metric_get(values, metric));
        if (metric_values_to_export(values) & BIT(metric_slot(metric)))
            fact_add("changes", "%s", metric_short_key(metric));
    }
}

static void note_ids(struct namespace_ids ids)
{
    fact_list("inner_ids");
    for (size_t i = 0; i < ids.count; i++)
        fact_add("inner_ids", "%d", ids.ids[i]);
}

// A time is POLICY/KHZ#INDEX=TICKS.
static void note_thread(const struct thread *thread)
{
    facts_about("thread:%d", thread->tid);
    FACT(thread, announce);
    FACT(thread, has_name);
    FACT_BUFFER(thread, name);
    note_ids(thread->nstid);
    fact_list("times");
    for (size_t i = 0; i < thread->times.count; i++) {
        const struct frequency_time *time = &thread->times.items[i];
        fact_add("times", "%u/%u#%u=%" PRIu64, time->policy, time->khz, time->index, time->ticks);
    }
}

// A path has a + if it has changed.
static void note_open_files(const struct process *process)
{
    fact_list("paths");
    IDMAP_FOR_EACH (const struct descriptor, descriptor, &process->descriptors)
        fact_add("paths", "%d:%.*s%s", descriptor->fd,
                 TEXT(descriptor->has_path ? buffer_slice(&descriptor->path) : SLICE("?")),
                 descriptor->changed ? "+" : "");
    fact_optional("mappings", process->mappings.present, (int64_t)process->mappings.list.count);
    fact_number("mappings_changed", process->mappings.changed);
}

static void note_process(const struct process *process)
{
    facts_about("frame");
    fact_add("changed", "%d", process->key.pid);
    if (process->announce)
        fact_add("announced", "%d", process->key.pid);
    facts_about("process:%d", process->key.pid);
    fact_optional("start_ns", process->has_start, (int64_t)process->key.start_ns);
    fact_optional("ppid", process->has_ppid, process->ppid);
    fact_optional("uid", process->has_uid, process->uid);
    fact_optional("wait_status", process->has_wait_status, process->wait_status);
    FACT(process, is_new);
    FACT(process, announce);
    FACT(process, has_name);
    FACT(process, is_kthread);
    FACT(process, is_unselected);
    FACT(process, is_zombie);
    FACT(process, is_unexeced_fork);
    FACT(process, stuck_since_ns);
    FACT(process, smaps_read_ns);
    FACT_BUFFER(process, name);
    FACT_BUFFER(process, arguments);
    FACT_BUFFER(process, exe);
    FACT_BUFFER(process, cgroup);
    note_ids(process->nspid);
    note_metrics(&process->counters, METRICS_OF_PROCESS, METRICS_OF_CGROUP);
    note_open_files(process);
    IDMAP_FOR_EACH (const struct thread, thread, &process->threads)
        note_thread(thread);
}

static void note_cgroups(const struct cgroup_changes *cgroups)
{
    for (size_t i = 0; i < cgroups->gone_count; i++)
        fact_add("gone_cgroups", "%.*s", TEXT(buffer_slice(&cgroups->gone[i]->path)));
    for (size_t i = 0; i < cgroups->changed_count; i++)
        fact_add("changed_cgroups", "%.*s", TEXT(buffer_slice(&cgroups->changed[i]->path)));
    for (size_t i = 0; i < cgroups->count; i++) {
        const struct cgroup *cgroup = cgroups->all[i];
        facts_about("cgroup:%.*s", TEXT(buffer_slice(&cgroup->path)));
        FACT(cgroup, is_v1);
        FACT(cgroup, is_new);
        FACT(cgroup, is_newborn);
        FACT(cgroup, announce);
        note_metrics(&cgroup->counters, METRICS_OF_CGROUP, METRICS_OF_MOUNT);
    }
}

static void note_machine(const struct machine_view *machine)
{
    facts_about("machine");
    fact_list("changes");
    fact_list("firsts");
    fact_list("quiet");
    for (enum metric metric = METRICS_OF_MACHINE; metric < METRICS_OF_EVENTS; metric++)
        fact_optional(metric_short_key(metric), false, 0);
    for (size_t i = 0; i < machine->counter_count; i++) {
        const struct machine_counter *counter = &machine->counters[i];
        const char *key = metric_short_key(counter->metric);
        fact_number(key, counter->value);
        if (counter->changed)
            fact_add("changes", "%s", key);
        if (counter->first)
            fact_add("firsts", "%s", key);
        if (counter->is_quiet)
            fact_add("quiet", "%s", key);
    }
}

// A mount is PATH:USED, with a + if it has changed and another if it is announced. A CPU is
// NUMBER:COLUMNS:CHANGED, the last in hexadecimal.
static void note_tables(const struct frame_changes *sample)
{
    for (size_t i = 0; i < sample->mounts.count; i++) {
        const struct mount *mount = &sample->mounts.all[i];
        fact_add("mounts", "%.*s:%" PRId64 "%.*s", TEXT(mount->path), mount->used_bytes,
                 mount->changed + mount->announce, "++");
    }
    for (size_t i = 0; i < sample->machine.cpu_count; i++) {
        const struct cpu_counters *cpu = &sample->machine.cpus[i];
        fact_add("cpus", "%u:%u:%x", cpu->cpu, cpu->columns, cpu->changed);
    }
    for (size_t i = 0; i < sample->frequencies.cpu_count; i++)
        for (size_t j = 0; j < sample->frequencies.cpus[i].count; j++)
            fact_add("frequencies", "%zu/%u", i, sample->frequencies.cpus[i].khz[j]);
}

static int take_sample(void *context UNUSED, const struct frame_changes *sample)
{
    int result = note_call("sample");
    FACT(sample, kill_sources);
    FACT(sample, traces_ends);
    for (size_t i = 0; i < sample->gone_count; i++)
        fact_add("gone", "%d", sample->gone[i].pid);
    note_tables(sample);
    note_cgroups(&sample->cgroups);
    note_machine(&sample->machine);
    for (size_t i = 0; i < sample->changed_count; i++)
        note_process(sample->changed[i]);
    if (sample->command) {
        facts_about("command");
        FACT(sample->command, pid);
        FACT(sample->command, max_rss_bytes);
        FACT(sample->command, user_ns);
    }
    return result;
}

static int take_gap(void *context UNUSED, const struct gap *gap)
{
    int result = note_call("gap");
    fact_add("gap", "%s", gap_cause_names[gap->cause]);
    return result;
}

// A task is TID/PID:NAME, and a CPU's statistics have a + if they open the trace.
static int take_batch(void *context UNUSED, const struct ftrace_batch *batch)
{
    int result = note_call("ftrace");
    if (batch->event_count > 0)
        fact_add("batches", "%zu", batch->event_count);
    for (size_t i = 0; i < batch->event_count; i++)
        if (batch->events[i].role == ROLE_LOSS)
            fact_add("losses", "%zu", batch->events[i].value_count);
    for (size_t i = 0; i < batch->task_count; i++)
        fact_add("tasks", "%d/%d:%.*s", batch->tasks[i].tid, batch->tasks[i].pid,
                 TEXT(batch->tasks[i].name));
    for (size_t i = 0; i < batch->statistics_count; i++)
        fact_add("statistics", "%u%s", batch->statistics[i].cpu,
                 batch->statistics_open_the_trace ? "+" : "");
    return result;
}

// Anon memory is listed as PID:VALUE, and the others as PID:COUNTER:VALUE.
static int take_counter(void *context UNUSED, const struct derived_counter *counter)
{
    int result = note_call("derived");
    if (counter->metric == METRIC_RSS_ANON)
        fact_add("anon", "%d:%" PRId64, counter->pid, counter->value);
    else
        fact_add("counters", "%d:%s:%" PRId64, counter->pid, counter->counter, counter->value);
    facts_about("counter:%zu", counter_count++);
    FACT(counter, ts_ns);
    FACT(counter, is_unselected);
    FACT(counter, forked_at_ns);
    FACT_TEXT(counter, name);
    return result;
}

static int take_kill(void *context UNUSED, const struct kill *kill)
{
    int result = note_call("kill");
    fact_add("kills", "%d:%s%s", kill->pid, killer_table[kill->kind].word,
             kill->is_unconfirmed ? "?" : "");
    facts_about("kill:%zu", kill_count++);
    fact_text("source", slice_of(kill_source_words[kill->source]));
    fact_optional("rss", kill->has_rss, kill->rss_bytes);
    fact_optional("anon", kill->anon.known, kill->anon.bytes);
    fact_optional("limit", kill->limit.known, kill->limit.bytes);
    FACT(kill, is_unselected);
    FACT(kill, is_group_kill);
    FACT(kill, signal);
    FACT(kill, asker_pid);
    FACT_TEXT(kill, name);
    FACT_TEXT(kill, cgroup);
    FACT_TEXT(kill, asker_name);
    FACT_TEXT(kill, reason);
    fact_list("tasks");
    for (size_t i = 0; i < kill->task_count; i++)
        fact_add("tasks", "%d:%.*s%s", kill->tasks[i].pid, TEXT(kill->tasks[i].name),
                 kill->tasks[i].swap.known ? "+swap" : "");
    fact_list("figures");
    for (size_t i = 0; i < kill->figure_count; i++)
        fact_add("figures", "%s", metric_key(kill->figures[i].metric));
    return result;
}

static int take_end(void *context UNUSED, const struct process_end *end)
{
    int result = note_call("end");
    fact_add("ends", "%d", end->pid);
    return result;
}

static int take_finish(void *context UNUSED)
{
    return note_call("finish");
}

struct sink observer_sink(void)
{
    return (struct sink){.gap = take_gap,
                         .sample = take_sample,
                         .ftrace = take_batch,
                         .derived = take_counter,
                         .kill = take_kill,
                         .end = take_end,
                         .finish = take_finish};
}
