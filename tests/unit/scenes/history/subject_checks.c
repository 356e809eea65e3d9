// What the history made of processes, groups, the machine and time.
#include "tests/unit/scenes/history/play.h"

#define LOOK_ALIKES "none lazy_free segment page_cache"

static const char *const kinds[] = {"process", "cgroup", "tree", "name", "mount", "machine"};

// Processes, groups, globs, mounts, then the machine; NULL past them.
static const struct subject *subject_number(size_t number)
{
    if (number < history.processes.list.count)
        return &history.processes.list.items[number]->subject;
    number -= history.processes.list.count;
    if (number < history.groups.list.count)
        return &history.groups.list.items[number]->subject;
    number -= history.groups.list.count;
    if (number < history.groups.globs.count)
        return &history.groups.globs.items[number]->subject;
    number -= history.groups.globs.count;
    if (number < history.machine.mounts.count)
        return history.machine.mounts.items[number];
    return number == history.machine.mounts.count ? &history.machine.subject : NULL;
}

// process:PID, machine, or another kind with its name.
static void append_subject(struct buffer *text, const struct subject *subject)
{
    assert_ok(buffer_append(text, slice_of(kinds[subject->kind])));
    if (subject->kind == SUBJECT_PROCESS)
        assert_ok(buffer_printf(text, ":%d", subject_process(subject)->pid));
    else if (subject->kind != SUBJECT_MACHINE)
        assert_ok(buffer_printf(text, ":%.*s", (int)subject->name.size, subject->name.data));
}

static void expect_subject(const char *key, const struct subject *subject)
{
    CLEANUP(buffer_done) struct buffer text = {0};
    if (subject)
        append_subject(&text, subject);
    expect_text(key, subject ? buffer_slice(&text) : SLICE("none"));
}

static void expect_metrics(const struct subject *subject)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const struct metric_history *course = subject_metric(subject, metric);
        char key[64];
        expect_optional(metric_key(metric), course->has_value, course->last);
        stpcpy(stpcpy(key, "peak_"), metric_key(metric));
        expect_optional(key, course->known, course->peak);
    }
    const struct metric_history *rss = subject_metric(subject, METRIC_RSS);
    expect_number("peak_ns", (int64_t)rss->peak_ns);
    expect_number("sampled_peak", rss->sampled_peak);
}

static void expect_leaks(const char *key, const struct leak *leaks, size_t count)
{
    CLEANUP(buffer_done) struct buffer text = {0};
    for (size_t i = 0; i < count; i++)
        assert_ok(buffer_printf(&text, "%s%s", i ? "," : "", leaks[i].kind));
    expect_text(key, buffer_slice(&text));
}

// The details are those of its first leak, or else of its first look-alike.
static void expect_verdict(const struct verdict *verdict)
{
    static const struct leak none;
    EXPECT(verdict, judged);
    EXPECT(verdict, leaked_bytes);
    expect_optional("rate", verdict->has_rate, amount_round(verdict->bytes_per_s));
    expect_leaks("leaks", verdict->leaks.items, verdict->leaks.count);
    expect_leaks("look_alikes", verdict->look_alikes.items, verdict->look_alikes.count);
    const struct leak *leak = verdict->leaks.count         ? verdict->leaks.items
                              : verdict->look_alikes.count ? verdict->look_alikes.items
                                                           : &none;
    EXPECT_CHOICE(leak, doubt, LOOK_ALIKES);
    EXPECT(leak, also_swap);
    EXPECT(leak, until_kill);
    EXPECT(&leak->growth, amount);
    expect_number("per_s", amount_round(leak->growth.per_s));
    expect_number("since", (int64_t)leak->growth.start_ns);
    expect_number("until", (int64_t)leak->growth.end_ns);
    EXPECT_TEXT(leak, mount);
    EXPECT_TEXT(leak, file);
    EXPECT_TEXT(leak, newcomers);
    expect_subject("told_by", leak->told_by);
    expect_subject("holder", leak->holder);
}

// As PATH:KIB, with a * for clean pages of a file, since the reading that is taken for a time.
static void expect_mappings(const struct mapping_log *log)
{
    const struct mapping_reading *first =
        mapping_log_since(log, (uint64_t)given_number("mappings_since", 0));
    mapping_changes changes = {0};
    CLEANUP(buffer_done) struct buffer text = {0};
    assert_ok(mapping_sizes_compare(&first->sizes, &mapping_log_last(log)->sizes, &changes));
    for (size_t i = 0; i < changes.count; i++) {
        const struct mapping_change *change = &changes.items[i];
        assert_ok(buffer_printf(&text, "%s%.*s:%d%s", i ? "," : "", (int)change->path.size,
                                change->path.data, (int)((change->after - change->before) / 1024),
                                change->is_clean_file ? "*" : ""));
    }
    free(changes.items);
    expect_text("mappings", buffer_slice(&text));
    text.size = 0;
    for (size_t i = 0; i < log->count; i++)
        assert_ok(buffer_printf(&text, "%s%d", i ? "," : "",
                                (int)((log->readings[i].ts_ns - STAGE_START_NS) / NS_PER_S)));
    expect_text("readings", buffer_slice(&text));
}

static void expect_process(const struct process_history *process)
{
    EXPECT_CHOICE(process, fate, "running exited killed probably_killed");
    EXPECT_BUFFER(process, arguments);
    EXPECT(process, is_fork);
    EXPECT(process, is_recorder);
    EXPECT(process, in_proc);
    EXPECT(process, at_start);
    EXPECT(process, born_within);
    EXPECT(process, lost_in_reboot);
    EXPECT(process, was_replaced);
    EXPECT(process, signal);
    EXPECT(process, born_ns);
    EXPECT(process, gone_ns);
    EXPECT(process, emptied_ns);
    EXPECT(process, traced_end_ns);
    EXPECT(process, earlier_peak);
    EXPECT(process, longest_lock_from_ns);
    EXPECT(process, longest_block_from_ns);
    EXPECT(process, longest_block_ns);
    expect_number("final_memory", process_history_final_value(process, METRIC_MEMORY));
    expect_number("cpu_ns", process_history_cpu_ns(process));
    expect_number("cpu_percent", (int64_t)process_history_cpu_percent(process));
    expect_subject("in", process->cgroup ? &process->cgroup->subject : NULL);
    expect_subject("tree", process->tree ? &process->tree->subject : NULL);
    expect_text("opens", buffer_slice(&process->files.repeated));
    expect_text("largest_memfd", buffer_slice(&process->files.largest_memfd.path));
    expect_text("largest_file", buffer_slice(&process->files.largest_file.path));
    expect_mappings(&process->mappings);
}

static void expect_group(const struct group *group)
{
    EXPECT(group, depth);
    EXPECT(group, present);
    EXPECT(group, process_count);
    EXPECT(group, has_own_figures);
    EXPECT(group, restarts);
    EXPECT(group, restarts_after_kill);
    EXPECT_BUFFER(group, label);
    expect_number("lowest_limit", group_limit(group));
    expect_subject("parent", group->parent ? &group->parent->subject : NULL);
    expect_subject("repeats", group->repeats ? &group->repeats->subject : NULL);
}

// of SUBJECT [N]: the Nth of that name, from 0. `count` is how many there are.
static void check_subject(void)
{
    finish_recording();
    CLEANUP(buffer_done) struct buffer name = {0};
    const struct subject *found = NULL;
    int64_t count = 0;
    const struct subject *subject;
    for (size_t i = 0; (subject = subject_number(i)); i++, name.size = 0) {
        append_subject(&name, subject);
        if (slice_equals(buffer_slice(&name), word_text(0)) &&
            count++ == (word_count() > 1 ? word_number(1) : 0))
            found = subject;
    }
    expect_number("count", count);
    if (!found)
        return;
    EXPECT_BUFFER(found, name);
    EXPECT(&found->span, start_ns);
    EXPECT(&found->span, end_ns);
    EXPECT(&found->span, samples);
    expect_metrics(found);
    expect_verdict(&found->verdict);
    if (found->kind == SUBJECT_PROCESS)
        expect_process(subject_process(found));
    else if (found->kind == SUBJECT_MACHINE)
        expect_choice("available", "sound missing zero above_total unusable",
                      history.machine.doubt);
    else if (found->kind != SUBJECT_MOUNT)
        expect_group((const struct group *)found);
}

// The leaks that no other subject tells better, each as SUBJECT/KIND.
static void check_leaks(void)
{
    finish_recording();
    CLEANUP(buffer_done) struct buffer text = {0};
    const struct subject *subject;
    for (size_t i = 0; (subject = subject_number(i)); i++) {
        for (size_t j = 0; j < subject->verdict.leaks.count; j++) {
            if (subject->verdict.leaks.items[j].told_by)
                continue;
            assert_ok(buffer_append(&text, text.size ? SLICE(",") : SLICE("")));
            append_subject(&text, subject);
            assert_ok(buffer_printf(&text, "/%s", subject->verdict.leaks.items[j].kind));
        }
    }
    expect_text("are", buffer_slice(&text));
}

static void check_balance(void)
{
    finish_recording();
    bool is_to_peak = given_choice("to", "end peak", 0);
    struct balance balance = (is_to_peak ? balance_to_peak : balance_to_end)(&history.balance);
    EXPECT(&balance, known);
    EXPECT(&balance, to_ns);
    EXPECT(&balance, machine);
    EXPECT(&balance, processes);
    EXPECT(&balance, unexplained);
    EXPECT(&balance, lazy_free);
    expect_number("shmem", balance.outside[OUTSIDE_SHMEM]);
    expect_number("slab", balance.outside[OUTSIDE_SLAB]);
}

static void check_recording(void)
{
    finish_recording();
    EXPECT(&history.span, start_ns);
    EXPECT(&history.span, end_ns);
    EXPECT(&history.span, samples);
    EXPECT(&history, has_memory_events);
    EXPECT(&history, has_traced_memory);
    EXPECT(&history, lost_traced_memory);
    expect_number("is_usable", history_is_usable(&history));
    expect_number("is_complete", history_is_complete(&history));
    expect_number("processes", (int64_t)history.processes.list.count);
    expect_number("groups", (int64_t)history.groups.list.count);
    expect_number("mounts", (int64_t)history.machine.mounts.count);
    expect_number("reboots", (int64_t)history.reboots.count);
    expect_number("clock_steps", (int64_t)history.timeline.clock.count);
    expect_number("date", (int64_t)history_realtime_ns(&history, (uint64_t)given_number("at", 0)));
    expect_number("gaps", (int64_t)history.timeline.gaps.count);
    if (history.timeline.gaps.count > 0) {
        const struct gap *gap = &history.timeline.gaps.items[given_number("gap", 0)];
        EXPECT(gap, from_ns);
        EXPECT(gap, to_ns);
        EXPECT_CHOICE(gap, cause, GAP_CAUSES);
    }
}

const struct verb subject_checks[] = {
    {"of", check_subject},
    {"leaks", check_leaks},
    {"balance", check_balance},
    {"recording", check_recording},
    {0},
};
