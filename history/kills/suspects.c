// Who was probably killed, where only a counter tells. A wrong name is worse than none, so a
// process is named only if it vanished then and there, and the kernel would have chosen it.
#include "history/amount.h"
#include "history/kills/evidence.h"

#include <stdlib.h>

#define CLOSE_SAMPLES_NS (2 * NS_PER_S)
#define LONGEST_WINDOW_NS (300 * NS_PER_S) // too much else can end in a longer one
#define BUSY_EXIT_NS (1500 * NS_PER_MS)    // even a small victim needs a turn on a CPU to die
#define LINGERING_BYTES (256 * (int64_t)MIB)
#define SMALLER_THAN_RIVAL 4
#define CLEAR_MARGIN 2
#define STEADY_FRACTION 50

// When a process vanished, against the rise.
enum timing {
    TIMING_EXACT,
    TIMING_ADJACENT, // a counter is not read at the same instant as the processes
    TIMING_LINGERING,
    TIMING_WRONG
};

static int64_t size_of(const struct process_history *process, uint64_t since_ns)
{
    return MAX(subject_at(&process->subject, METRIC_MEMORY, since_ns),
               process_history_final_value(process, METRIC_MEMORY));
}

int64_t subject_reach(const struct subject *subject, uint64_t since_ns, uint64_t ts_ns)
{
    uint64_t earlier_ns = time_since(MAX(time_since(since_ns, ts_ns), NS_PER_S), since_ns);
    int64_t size = subject_at(subject, METRIC_MEMORY, since_ns);
    int64_t before = subject_at(subject, METRIC_MEMORY, MAX(earlier_ns, subject->span.start_ns));
    return size + MAX(size - before, 0);
}

static enum timing timing_of(const struct process_history *process, uint64_t since_ns,
                             uint64_t ts_ns)
{
    uint64_t seen_ns = process->subject.span.end_ns;
    if (process->present || process->fate == FATE_RUNNING || process->lost_in_reboot ||
        process->subject.span.start_ns > ts_ns || !subject_has(&process->subject, METRIC_MEMORY))
        return TIMING_WRONG;
    if (seen_ns >= since_ns && seen_ns < ts_ns)
        return TIMING_EXACT;
    bool is_close = time_since(seen_ns, process->gone_ns) <= CLOSE_SAMPLES_NS;
    if (seen_ns < since_ns)
        return is_close && process->gone_ns >= since_ns ? TIMING_ADJACENT : TIMING_WRONG;
    if (is_close && seen_ns - ts_ns <= time_since(seen_ns, process->gone_ns))
        return TIMING_ADJACENT;
    bool is_large = size_of(process, since_ns) >= LINGERING_BYTES;
    return seen_ns - ts_ns <= (is_large ? KILL_SETTLE_NS : BUSY_EXIT_NS) ? TIMING_LINGERING
                                                                         : TIMING_WRONG;
}

static bool died_otherwise(const struct process_history *process)
{
    return (process->has_wait_status && process->wait_status != SIGNAL_KILL) ||
           (process_history_was_killed(process) && process->killer != KILL_SIGNAL);
}

bool kill_entry_could_be(const struct kill_entry *entry, const struct process_history *process)
{
    struct slice cgroup = process_cgroup_path(process);
    return !died_otherwise(process) &&
           timing_of(process, entry->before_ns, entry->ts_ns) != TIMING_WRONG &&
           (cgroup.size == 0 || cgroup_path_contains(buffer_slice(&entry->victim_cgroup), cgroup));
}

static bool was_removed(const struct kill_evidence *evidence, const struct group *cgroup,
                        const struct rise *rise)
{
    for (size_t i = 0; i < evidence->removals.count; i++) {
        const struct removal *removal = &evidence->removals.items[i];
        if (removal->group_id == cgroup->subject.id && removal->ts_ns > rise->since_ns &&
            time_since(rise->ts_ns, removal->ts_ns) <=
                counter_slack_ns(rise->since_ns, rise->ts_ns))
            return true;
    }
    return false;
}

// Whether this counter, and none nearer to the process, would have counted its kill.
static bool is_nearest_counter(const struct history *history, const struct rise *rise,
                               const struct process_history *process)
{
    struct slice path = buffer_slice(&rise->cgroup);
    for (const struct group *level = process->cgroup; level; level = level->parent) {
        const struct subject *subject = &level->subject;
        if (slice_equals(buffer_slice(&subject->name), path))
            return !rise->is_local || level == process->cgroup;
        bool has_counter =
            subject_has(subject, METRIC_CGROUP_EVENTS_OOM_KILL) ||
            (level == process->cgroup && subject_has(subject, METRIC_CGROUP_LOCAL_OOM_KILL));
        if (rise->kind == KILL_OOM && has_counter &&
            !was_removed(history->kills.evidence, level, rise))
            return false;
    }
    return path.size == 0;
}

// The machine's counter also rises for any container's limit.
static bool is_counted_by(const struct history *history, const struct rise *rise,
                          const struct process_history *process)
{
    return is_nearest_counter(history, rise, process) &&
           (rise->cgroup.size > 0 || rise->scope == KILL_SCOPE_MACHINE);
}

bool kill_may_be_of_recorded(const struct history *history, const struct rise *rise)
{
    for (size_t i = 0; i < history->processes.list.count; i++) {
        const struct process_history *process = history->processes.list.items[i];
        if ((process->present || process->gone_ns >= rise->since_ns) &&
            is_nearest_counter(history, rise, process))
            return true;
    }
    return false;
}

const struct group *kill_limiting_cgroup(const struct history *history, const struct rise *rise,
                                         const struct process_history *process)
{
    if (rise->scope != KILL_SCOPE_CGROUP)
        return NULL;
    if (rise->limit_cgroup.size > 0)
        return group_index_find(&history->groups, SUBJECT_CGROUP,
                                buffer_slice(&rise->limit_cgroup));
    for (const struct group *level = process ? process->cgroup : NULL;
         level && level->subject.name.size > rise->cgroup.size; level = level->parent)
        if (subject_last(&level->subject, METRIC_LIMIT) > 0)
            return level;
    return NULL;
}

// What was left under the limit at a time; 0 if that is not known.
static int64_t room_at(const struct history *history, const struct rise *rise,
                       const struct group *limiting, uint64_t ts_ns)
{
    const struct subject *subject = limiting ? &limiting->subject : &history->machine.subject;
    if (!limiting && rise->scope != KILL_SCOPE_MACHINE)
        return 0;
    return MAX(0, subject_last(subject, METRIC_LIMIT) - subject_at(subject, METRIC_MEMORY, ts_ns));
}

// The largest of the processes that the kernel had to choose from.
struct rivals {
    int64_t survivor;
    int64_t any; // also of those that went at the same time
};

static struct rivals largest_rivals(const struct history *history, const struct rise *rise)
{
    struct slice path = buffer_slice(rise->limit_cgroup.size ? &rise->limit_cgroup : &rise->cgroup);
    const struct group *within = group_index_find(&history->groups, SUBJECT_CGROUP, path);
    struct rivals largest = {0};
    for (size_t i = 0; i < history->processes.list.count; i++) {
        const struct process_history *process = history->processes.list.items[i];
        if ((!process->present && process->gone_ns <= rise->since_ns) ||
            subject_last(&process->subject, METRIC_OOM_SCORE_ADJ) < 0 ||
            (path.size > 0 && !(within && process_history_is_in(process, within))))
            continue;
        int64_t size = subject_at(&process->subject, METRIC_MEMORY, rise->since_ns);
        largest.any = MAX(largest.any, size);
        if (process->present)
            largest.survivor = MAX(largest.survivor, size);
    }
    return largest;
}

static bool is_steady(const struct process_history *process, const struct rise *rise, int64_t reach)
{
    int64_t size = subject_at(&process->subject, METRIC_MEMORY, rise->since_ns);
    bool is_newborn = process->born_within && process->subject.span.start_ns >= rise->since_ns;
    return !is_newborn && reach - size <= size / STEADY_FRACTION;
}

// The kernel takes the largest. A shell that ends because its child was killed is not that, and
// the child may have been born and killed between two samples.
static bool is_plausible(const struct history *history, const struct rise *rise,
                         const struct process_history *process, int64_t rival)
{
    if (rise->is_group_kill || process->has_wait_status)
        return true;
    int64_t reach = MAX(size_of(process, rise->since_ns),
                        subject_reach(&process->subject, rise->since_ns, rise->ts_ns));
    if (reach < rival / SMALLER_THAN_RIVAL &&
        subject_last(&process->subject, METRIC_OOM_SCORE_ADJ) <= 0)
        return false;
    const struct group *limiting = kill_limiting_cgroup(history, rise, process);
    int64_t room = room_at(history, rise, limiting, rise->since_ns);
    // Within one container all have the same adjustment, so it favours none of them.
    bool is_favoured =
        subject_last(&process->subject, METRIC_OOM_SCORE_ADJ) > 0 && limiting != process->cgroup;
    if (rise->had_no_forks || is_favoured || !is_steady(process, rise, reach))
        return rise->had_no_forks || reach >= room / 2;
    // Something else filled the room. What did so unseen, and is gone again, was that large.
    int64_t freed_by_others = room_at(history, rise, limiting, process->gone_ns) - reach;
    return reach >= MIN(room, freed_by_others);
}

struct candidate {
    struct process_history *process;
    enum timing timing;
    int64_t weight;
};

typedef LIST(struct candidate) candidate_list;

static int heaviest_first(const void *a, const void *b)
{
    const struct candidate *left = a;
    const struct candidate *right = b;
    int order = ORDER_DESCENDING(left->weight, right->weight);
    return order ? order : process_history_compare_identity(left->process, right->process);
}

static int list_candidates(const struct history *history, const struct rise *rise,
                           candidate_list *candidates)
{
    struct rivals rivals = largest_rivals(history, rise);
    int result = 0;
    for (size_t i = 0; i < history->processes.list.count && result == 0; i++) {
        struct process_history *process = history->processes.list.items[i];
        enum timing timing = timing_of(process, rise->since_ns, rise->ts_ns);
        if (timing == TIMING_WRONG || died_otherwise(process) ||
            !is_counted_by(history, rise, process) ||
            !is_plausible(history, rise, process, rivals.any))
            continue;
        if (timing == TIMING_LINGERING && !rise->is_group_kill && !process->has_wait_status &&
            size_of(process, rise->since_ns) < rivals.survivor)
            continue;
        // A wait status of SIGKILL outweighs any size.
        int64_t weight =
            process->has_wait_status ? CLEAR_MARGIN * AMOUNT_MAX : size_of(process, rise->since_ns);
        result = LIST_PUSH(candidates, (struct candidate){process, timing, weight});
    }
    if (candidates->count > 0)
        qsort(candidates->items, candidates->count, sizeof *candidates->items, heaviest_first);
    return result;
}

// Takes all if there are kills enough; else the heaviest, as far as they stand clear of the rest.
static int choose(const candidate_list *candidates, enum timing latest, uint64_t most,
                  process_history_list *suspects)
{
    int64_t runner_up = 0;
    uint64_t seen = 0;
    for (size_t i = 0; i < candidates->count; i++)
        if (candidates->items[i].timing <= latest && seen++ == most)
            runner_up = candidates->items[i].weight;

    int result = 0;
    for (size_t i = 0; i < candidates->count && suspects->count < most && result == 0; i++) {
        const struct candidate *candidate = &candidates->items[i];
        if (candidate->timing <= latest && candidate->weight / CLEAR_MARGIN >= runner_up)
            result = LIST_PUSH(suspects, candidate->process);
    }
    return result;
}

// Another rise of the same counter is waiting, and what vanished a sample later may be its victim.
static bool has_successor(const struct kill_evidence *evidence, const struct rise *rise)
{
    for (size_t i = 0; i < evidence->rises.count; i++) {
        const struct rise *other = &evidence->rises.items[i];
        if (time_since(rise->ts_ns, other->since_ns) <= CLOSE_SAMPLES_NS &&
            slice_equals(buffer_slice(&other->cgroup), buffer_slice(&rise->cgroup)))
            return true;
    }
    return false;
}

int kill_find_suspects(const struct history *history, const struct rise *rise, uint64_t most,
                       process_history_list *suspects)
{
    if (time_since(rise->since_ns, rise->ts_ns) > LONGEST_WINDOW_NS)
        return 0;
    bool exact_first = has_successor(history->kills.evidence, rise);
    const enum timing attempts[] = {exact_first ? TIMING_EXACT : TIMING_ADJACENT,
                                    exact_first ? TIMING_ADJACENT : TIMING_EXACT, TIMING_LINGERING};
    candidate_list candidates = {0};
    int result = list_candidates(history, rise, &candidates);
    size_t first = rise->is_group_kill ? COUNT_OF(attempts) - 1 : 0; // all go, however slowly
    for (size_t i = first; i < COUNT_OF(attempts) && result == 0 && suspects->count == 0; i++)
        result = choose(&candidates, attempts[i], most, suspects);
    free(candidates.items);
    return result;
}

struct process_history *kill_find_namesake(const struct history *history,
                                           const struct kill_entry *entry)
{
    struct process_history *found = NULL;
    for (size_t i = 0; i < history->processes.list.count; i++) {
        struct process_history *process = history->processes.list.items[i];
        struct slice cgroup = process_cgroup_path(process);
        bool is_elsewhere = !history->manifest.inner_cgroup_namespace && cgroup.size > 0 &&
                            entry->victim_cgroup.size > 0 &&
                            !slice_equals(cgroup, buffer_slice(&entry->victim_cgroup));
        if (is_elsewhere || died_otherwise(process) ||
            !process_history_has_name(process, process_label_name(&entry->label)) ||
            timing_of(process, entry->before_ns, entry->ts_ns + 1) == TIMING_WRONG)
            continue;
        if (found)
            return NULL;
        found = process;
    }
    return found;
}
