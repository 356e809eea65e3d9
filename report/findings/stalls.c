// Nothing died, but something crawled or stood still.
#include "history/amount.h"
#include "report/findings/sections.h"

#include <inttypes.h>

#define LEAST_STALL_NS (2 * NS_PER_S)
#define STALLED_FRACTION 5 // of the time
#define LEAD_UP_NS (300 * NS_PER_S)
#define NOTABLE_GROWTH_FRACTION 10
#define LONG_LOCK_NS (5 * NS_PER_S)
#define LONG_BLOCK_NS (120 * NS_PER_S) // when the kernel calls a task hung

struct stall {
    uint64_t from_ns;
    uint64_t to_ns;
    int64_t ns;
};

// The stretch in which the time stalled most exceeds a fifth of the time that passed.
static struct stall worst_stall(const struct subject *subject, enum metric pressure)
{
    const struct series *series = &subject_metric(subject, pressure)->series;
    struct stall worst = {0};
    int64_t most = 0;
    for (size_t start = 0, i = 1; i < series->points.count; i++) {
        const struct series_point *from = &series->points.items[start];
        const struct series_point *to = &series->points.items[i];
        int64_t stalled = to->last - from->last;
        int64_t excess = stalled - (int64_t)(time_since(from->ts_ns, to->ts_ns) / STALLED_FRACTION);
        if (excess <= 0) {
            start = i;
        } else if (excess > most) {
            most = excess;
            worst = (struct stall){from->ts_ns, to->ts_ns, stalled};
        }
    }
    return worst.ns >= (int64_t)LEAST_STALL_NS ? worst : (struct stall){0};
}

// Events of a cgroup's own limit, where the kernel tells them from those of the cgroups inside.
static int64_t own_events(const struct subject *cgroup, enum metric local, enum metric all)
{
    return subject_last(cgroup, subject_has(cgroup, local) ? local : all);
}

// A stall on the way to a kill is part of that.
static bool had_kill(const struct history *history, enum kill_scope scope, struct slice cgroup)
{
    for (size_t i = 0; i < history->kills.entries.count; i++) {
        const struct kill_entry *entry = &history->kills.entries.items[i];
        if (entry->scope == scope && slice_equals(buffer_slice(&entry->limit_cgroup), cgroup))
            return true;
    }
    return false;
}

// The largest may only have been there, while another took the rest. `group` is NULL for the
// machine.
static void say_largest(struct finding_writer *writer, const struct group *group, uint64_t from_ns,
                        uint64_t ts_ns)
{
    struct top_list largest = {0};
    struct top_list grown = {0};
    from_ns = MAX(time_since(LEAD_UP_NS, from_ns), writer->history->span.start_ns);
    for (size_t i = 0; i < writer->history->processes.list.count; i++) {
        const struct process_history *process = writer->history->processes.list.items[i];
        const struct subject *subject = &process->subject;
        if (subject->span.end_ns < ts_ns || (group && !process_history_is_in(process, group)))
            continue;
        top_list_offer(&largest, process, subject_at(subject, METRIC_MEMORY, ts_ns));
        uint64_t start_ns = process->born_within ? from_ns : MAX(from_ns, subject->span.start_ns);
        top_list_offer(&grown, subject,
                       subject_at(subject, METRIC_PRIVATE, ts_ns) -
                           subject_at(subject, METRIC_PRIVATE, start_ns));
    }
    if (largest.count == 0)
        return;
    const struct process_history *process = largest.places[0].item;
    finding_say(writer, " Its largest process was %s, with %s.",
                shown_subject(&process->subject).text, SIZE_TEXT(largest.places[0].score));
    if (grown.count > 0 && grown.places[0].item != &process->subject &&
        grown.places[0].score > largest.places[0].score / NOTABLE_GROWTH_FRACTION)
        finding_say(writer, " The one that had grown was %s, by %s.",
                    shown_subject(grown.places[0].item).text, SIZE_TEXT(grown.places[0].score));
}

static void say_stall(struct finding_writer *writer, struct stall stall)
{
    uint64_t length_ns = MAX(stall.to_ns - stall.from_ns, (uint64_t)stall.ns);
    finding_set_time(writer, stall.from_ns);
    finding_say(writer, ": processes waited for memory for %s of the %s%s.",
                DURATION_TEXT(stall.ns), DURATION_TEXT(length_ns),
                shown_time(writer->history, "from", stall.from_ns).text);
}

static bool add_throttled(struct finding_writer *writer, const struct group *group)
{
    const struct subject *cgroup = &group->subject;
    int64_t high = subject_peak(cgroup, METRIC_CGROUP_HIGH);
    int64_t limit = subject_peak(cgroup, METRIC_LIMIT);
    int64_t high_events = own_events(cgroup, METRIC_CGROUP_LOCAL_HIGH, METRIC_CGROUP_EVENTS_HIGH);
    bool at_high = high > 0 && (high_events > 0 || subject_peak(cgroup, METRIC_MEMORY) > high);
    bool at_limit = limit > 0 &&
                    own_events(cgroup, METRIC_CGROUP_LOCAL_MAX, METRIC_CGROUP_EVENTS_MAX) > 0 &&
                    !had_kill(writer->history, KILL_SCOPE_CGROUP, buffer_slice(&cgroup->name));
    struct stall stall = worst_stall(cgroup, METRIC_CGROUP_PRESSURE_SOME);
    // Without pressure figures, only memory that reclaim cannot bring under the mark shows it.
    bool is_held = !subject_has(cgroup, METRIC_CGROUP_PRESSURE_SOME) && at_high &&
                   subject_peak(cgroup, METRIC_CGROUP_ANON) > high;
    if (!is_held && (stall.ns == 0 || (!at_high && !at_limit)))
        return false;

    finding_begin(writer, FINDING_THROTTLED);
    finding_set_subject(writer, cgroup);
    finding_say_subject(writer, cgroup);
    finding_say(writer,
                at_high ? " was throttled at its memory.high of %s"
                        : " was thrashing at its limit of %s",
                SIZE_TEXT(at_high ? high : limit));
    uint64_t ts_ns = is_held ? subject_metric(cgroup, METRIC_CGROUP_ANON)->peak_ns : stall.to_ns;
    if (is_held)
        finding_say(writer, ", %" PRId64 " times.", high_events);
    else
        say_stall(writer, stall);
    say_largest(writer, group, is_held ? ts_ns : stall.from_ns, ts_ns);
    if (finding_suggest_moment(writer, ts_ns)) {
        finding_suggest(writer, "--cgroup");
        finding_suggest_word(writer, buffer_slice(&cgroup->name));
    }
    return true;
}

// The machine's pressure also counts each cgroup that is held at a limit of its own.
static void add_machine_stall(struct finding_writer *writer)
{
    const struct history *history = writer->history;
    const struct subject *machine = &history->machine.subject;
    struct stall stall = worst_stall(machine, METRIC_MACHINE_MEMORY_SOME);
    if (stall.ns == 0 || had_kill(history, KILL_SCOPE_MACHINE, SLICE("")) ||
        !(machine_was_short(history, stall.from_ns, stall.to_ns) ||
          machine_was_short(history, (stall.from_ns + stall.to_ns) / 2, stall.to_ns)))
        return;
    finding_begin(writer, FINDING_THROTTLED);
    finding_set_subject(writer, machine);
    finding_say(writer, "The machine was short of memory");
    say_stall(writer, stall);
    if (!history->manifest.selection[0])
        say_largest(writer, NULL, stall.from_ns, stall.to_ns);
    finding_suggest_moment(writer, stall.to_ns);
}

static int64_t stuck_ns(const struct process_history *process)
{
    if (process->longest_lock_ns >= LONG_LOCK_NS)
        return amount_of((int64_t)process->longest_lock_ns);
    bool is_hung = !process->is_kthread && process->longest_block_ns >= LONG_BLOCK_NS;
    return is_hung ? amount_of((int64_t)process->longest_block_ns) : 0;
}

static void add_stuck(struct finding_writer *writer)
{
    const struct history *history = writer->history;
    struct top_list longest = {0};
    uint64_t count = 0;
    for (size_t i = 0; i < history->processes.list.count; i++) {
        const struct process_history *process = history->processes.list.items[i];
        top_list_offer(&longest, process, stuck_ns(process));
        count += stuck_ns(process) > 0;
    }
    if (count == 0)
        return;
    const struct process_history *process = longest.places[0].item;
    bool is_lock = process->longest_lock_ns >= LONG_LOCK_NS;
    uint64_t from_ns = is_lock ? process->longest_lock_from_ns : process->longest_block_from_ns;
    finding_begin(writer, FINDING_STUCK);
    finding_set_time(writer, from_ns);
    finding_set_subject(writer, &process->subject);
    finding_say(writer, "%s %s for %s%s.", shown_subject(&process->subject).text,
                is_lock ? "held its memory lock" : "was in uninterruptible sleep in every sample",
                DURATION_TEXT(stuck_ns(process)), shown_time(history, "from", from_ns).text);
    if (is_lock)
        finding_say(writer, " Whoever reads its cmdline or smaps then waits too, as ps does.");
    if (count > 1)
        finding_say(writer, " %" PRIu64 " more process%s stuck too.", count - 1,
                    count == 2 ? " was" : "es were");
    finding_suggest(writer, "sudo cat /proc/%" PRId32 "/stack", process->pid);
}

void findings_add_stalls(struct finding_writer *writer)
{
    const struct summary *summary = writer->summary;
    size_t told = 0;
    for (size_t i = 0; i < summary->groups.count && told < FINDINGS_OF_A_KIND; i++)
        if (summary->groups.items[i]->subject.kind == SUBJECT_CGROUP)
            told += add_throttled(writer, summary->groups.items[i]);
    add_machine_stall(writer);
    add_stuck(writer);
}
