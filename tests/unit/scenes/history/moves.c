// Processes, cgroups, the machine and time.
#include "tests/unit/scenes/history/play.h"

#include <stdio.h>

// A metric of a process, a cgroup or else the machine, and what KEY+=STEP adds after each sample.
struct ramp {
    const char *cgroup;
    int32_t pid;
    enum metric metric;
    int64_t step;
};

static struct ramp ramps[256];
static size_t ramp_count;

void forget_ramps(void)
{
    ramp_count = 0;
}

static struct process *find_process(int64_t pid)
{
    return idmap_find(&stage.processes, (uint64_t)pid);
}

// RSS follows its parts, and what is mapped grows to hold it.
static void set_of_process(struct process *process, enum metric metric, int64_t value)
{
    const int64_t *values = process->counters.values;
    stage_set(process, metric, (uint64_t)value);
    if (metric == METRIC_RSS_ANON || metric == METRIC_RSS_FILE || metric == METRIC_RSS_SHMEM)
        stage_set(process, METRIC_RSS,
                  (uint64_t)(values[METRIC_RSS_ANON] + values[METRIC_RSS_FILE] +
                             values[METRIC_RSS_SHMEM]));
    if (metric != METRIC_VIRT && metric_is_present(&process->counters, METRIC_VIRT))
        stage_set(process, METRIC_VIRT, (uint64_t)MAX(values[METRIC_VIRT], values[METRIC_RSS]));
}

static struct machine_counter *find_counter(enum metric metric)
{
    for (size_t i = 0; i < stage.machine_count; i++)
        if (stage.machine[i].metric == metric)
            return &stage.machine[i];
    return NULL;
}

static int64_t get(const struct ramp *of)
{
    if (of->pid)
        return metric_get(&find_process(of->pid)->counters, of->metric);
    if (of->cgroup)
        return metric_get(&stage_cgroup(&stage, of->cgroup)->counters, of->metric);
    return find_counter(of->metric) ? find_counter(of->metric)->value : 0;
}

static void set(const struct ramp *of, int64_t value)
{
    if (of->pid)
        set_of_process(find_process(of->pid), of->metric, value);
    else if (of->cgroup)
        stage_set_cgroup(&stage, of->cgroup, of->metric, value);
    else
        stage_set_machine(&stage, of->metric, value);
}

static void unset(const struct ramp *of)
{
    if (of->pid || of->cgroup) {
        struct metric_values *values = of->pid ? &find_process(of->pid)->counters
                                               : &stage_cgroup(&stage, of->cgroup)->counters;
        values->present &= ~BIT(metric_slot(of->metric));
        values->changed &= values->present;
        values->values[metric_slot(of->metric)] = 0;
    } else if (find_counter(of->metric)) {
        struct machine_counter *counter = find_counter(of->metric);
        *counter = stage.machine[--stage.machine_count];
    }
}

// With METRIC_NONE, those of every metric.
static void stop_ramps(struct ramp of)
{
    for (size_t i = ramp_count; i-- > 0;)
        if (ramps[i].pid == of.pid && (ramps[i].metric == of.metric || of.metric == METRIC_NONE) &&
            (!of.cgroup || (ramps[i].cgroup && strcmp(ramps[i].cgroup, of.cgroup) == 0)))
            ramps[i] = ramps[--ramp_count];
}

static void give_metric(struct ramp of, const char *key)
{
    char step_key[48];
    stpcpy(stpcpy(step_key, key), "+");
    if (!is_given(key) && !is_given(step_key))
        return;
    stop_ramps(of);
    if (is_given_as_none(key))
        unset(&of);
    else
        set(&of, given_number(key, get(&of)));
    of.step = given_number(step_key, 0);
    assert_true(ramp_count < COUNT_OF(ramps));
    if (of.step != 0)
        ramps[ramp_count++] = of;
}

static void give_metrics(struct ramp of, enum metric first, enum metric end)
{
    for (of.metric = first; of.metric < end; of.metric++)
        give_metric(of, metric_short_key(of.metric));
}

static void give_buffer(const char *key, struct buffer *buffer)
{
    if (is_given(key))
        assert_ok(buffer_assign(buffer, given_text(key, SLICE(""))));
}

static void play_process(void)
{
    int32_t pid = (int32_t)word_number(0);
    struct process *process = find_process(pid);
    if (!process) {
        process = stage_add(&stage, pid, "");
        stage_set(process, METRIC_VIRT, 0);
    }
    if (word_count() > 1)
        stage_rename(process, scene_string(word_text(1)));
    if (is_given("ppid"))
        stage_set_parent(process, (int32_t)given_number("ppid", 0));
    give_buffer("arguments", &process->arguments);
    give_buffer("cgroup", &process->cgroup);
    give_buffer("exe", &process->exe);
    process->announce = true;
    process->key.start_ns = (uint64_t)given_number("born", (int64_t)process->key.start_ns);
    if (is_given("state"))
        process->state = given_text("state", SLICE("")).data[0];
    process->has_wait_status |= is_given("wait_status");
    GIVE(process, wait_status);
    GIVE(process, is_new);
    GIVE(process, is_zombie);
    GIVE(process, is_kthread);
    GIVE(process, is_unselected);
    GIVE(process, is_unexeced_fork);
    GIVE(process, stuck_since_ns);
    give_metric((struct ramp){.pid = pid, .metric = METRIC_RSS_ANON}, "anon");
    give_metric((struct ramp){.pid = pid, .metric = METRIC_RSS_FILE}, "file");
    give_metric((struct ramp){.pid = pid, .metric = METRIC_RSS_SHMEM}, "shmem");
    give_metrics((struct ramp){.pid = pid}, METRIC_RSS, METRICS_OF_CGROUP);
    give_metric((struct ramp){.pid = pid, .metric = METRIC_VIRT}, "virt");
}

static void play_gone(void)
{
    for (size_t i = 0; i < word_count(); i++) {
        stop_ramps((struct ramp){.pid = (int32_t)word_number(i), .metric = METRIC_NONE});
        stage_remove(&stage, find_process(word_number(i)));
    }
}

// open PID FD [PATH]
static void play_open(void)
{
    struct process *process = find_process(word_number(0));
    struct descriptor *descriptor =
        idmap_obtain(&process->descriptors, (uint64_t)word_number(1), sizeof *descriptor);
    assert_non_null(descriptor);
    descriptor->has_path = word_count() > 2;
    if (descriptor->has_path)
        assert_ok(buffer_assign(&descriptor->path, word_text(2)));
    descriptor->has_size = is_given("size");
    descriptor->size_bytes = given_number("size", 0);
    stage_set(process, METRIC_FDS, process->descriptors.count);
}

// map PID PATH
static void play_map(void)
{
    static const struct {
        const char *key;
        enum smaps_field field;
    } fields[] = {{"rss", SMAPS_RSS},
                  {"swap", SMAPS_SWAP},
                  {"private_clean", SMAPS_PRIVATE_CLEAN},
                  {"shared_clean", SMAPS_SHARED_CLEAN}};
    struct process *process = find_process(word_number(0));
    struct mappings *mappings = &process->mappings;
    if (!mappings->changed)
        mappings->list.count = 0;
    process->announce = mappings->present = mappings->changed = true;
    if (word_count() == 1)
        return;
    struct smaps_mapping mapping = {.path = word_text(1)};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        mapping.usage.present |= (uint32_t)is_given(fields[i].key) << fields[i].field;
        mapping.usage.kb[fields[i].field] = (uint64_t)given_number(fields[i].key, 0) / KIB;
    }
    assert_ok(LIST_PUSH(&mappings->list, mapping));
}

static void play_cgroup(void)
{
    const char *path = scene_string(word_text(0));
    struct cgroup *cgroup = stage_cgroup(&stage, path);
    GIVE(cgroup, is_v1);
    GIVE(cgroup, is_newborn);
    give_metrics((struct ramp){.cgroup = path}, METRICS_OF_CGROUP, METRICS_OF_MOUNT);
}

static void play_rmdir(void)
{
    stop_ramps((struct ramp){.cgroup = scene_string(word_text(0)), .metric = METRIC_NONE});
    stage_remove_cgroup(&stage, scene_string(word_text(0)));
}

static void play_machine(void)
{
    give_metrics((struct ramp){0}, METRICS_OF_MACHINE, METRICS_OF_EVENTS);
}

// mount PATH USED
static void play_mount(void)
{
    stage_set_mount(&stage, scene_string(word_text(0)), word_number(1));
}

// sample [COUNT]
static void play_sample(void)
{
    stage.now_ns = (uint64_t)given_number("at", (int64_t)stage.now_ns);
    stage.interval_ns = (uint64_t)given_number("every", (int64_t)stage.interval_ns);
    stage.realtime_ns = (uint64_t)given_number("date", (int64_t)stage.realtime_ns);
    GIVE(&stage, is_extra);
    for (int64_t left = word_count() ? word_number(0) : 1; left > 0; left--) {
        stage_sample(&stage);
        for (size_t i = 0; i < ramp_count; i++)
            set(&ramps[i], get(&ramps[i]) + ramps[i].step);
    }
}

// gap LENGTH, from the last sample to the next
static void play_gap(void)
{
    stage_gap(&stage, (uint64_t)word_number(0) - stage.interval_ns,
              given_choice("cause", GAP_CAUSES, GAP_STARVED));
}

static void play_manifest(void)
{
    struct manifest manifest = history.manifest;
    GIVE(&manifest, foreign);
    GIVE(&manifest, interval_ns);
    GIVE(&manifest, fds);
    GIVE(&manifest, kernel_log);
    GIVE(&manifest, kernel_log_error);
    GIVE(&manifest, recorder_pid);
    GIVE(&manifest, inner_pid_namespace);
    GIVE(&manifest, inner_cgroup_namespace);
    GIVE_ARRAY(&manifest, selection);
    GIVE_ARRAY(&manifest, boot_id);
    assert_ok(stage.sink.manifest(&history, &manifest));
}

// What whoever reads the input knows of it. The words are the names of its files.
static void play_input(void)
{
    static const char *names[8];
    for (summary.input_count = 0; summary.input_count < word_count(); summary.input_count++)
        names[summary.input_count] = scene_string(word_text(summary.input_count));
    summary.inputs = names;
    GIVE(&history, is_damaged);
    GIVE(&history, lacks_end);
    GIVE(&stage, kill_sources);
    if (is_given("origin"))
        history_set_origin(&history, (uint64_t)given_number("origin", 0), given_number("shift", 0));
    if (is_given("glob"))
        assert_non_null(history_add_glob(&history, scene_string(given_text("glob", SLICE("")))));
}

// trace TIME METRIC VALUE, which is the machine's without a pid
static void play_trace(void)
{
    struct derived_counter counter = {.ts_ns = (uint64_t)word_number(0),
                                      .metric = metric_with_key(word_text(1)),
                                      .value = word_number(2),
                                      .of_process = is_given("pid")};
    GIVE(&counter, pid);
    GIVE(&counter, forked_at_ns);
    GIVE(&counter, is_unselected);
    GIVE_TEXT(&counter, name);
    assert_ok(stage.sink.derived(&history, &counter));
}

// exit TIME PID, as events show it
static void play_exit(void)
{
    struct process_end end = {.ts_ns = (uint64_t)word_number(0), .pid = (int32_t)word_number(1)};
    assert_ok(stage.sink.end(&history, &end));
}

const struct verb moves[] = {
    {"process", play_process}, {"gone", play_gone},         {"open", play_open},
    {"map", play_map},         {"cgroup", play_cgroup},     {"rmdir", play_rmdir},
    {"machine", play_machine}, {"mount", play_mount},       {"sample", play_sample},
    {"gap", play_gap},         {"manifest", play_manifest}, {"input", play_input},
    {"trace", play_trace},     {"exit", play_exit},         {0},
};
