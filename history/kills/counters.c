// Notes each rise of a kill counter, and whose limit the other counters say was hit.
#include "history/amount.h"
#include "history/kills/evidence.h"

#define SAME_BURST_NS (100 * NS_PER_MS) // a group kill wakes the recorder several times
#define LEAD_NS NS_PER_S                // of the other events over the kill
#define SHORT_FRACTION 10               // with less than a tenth left, a machine is short

enum event {
    EVENT_KILL,
    EVENT_LOCAL_KILL,
    EVENT_OOM,
    EVENT_LOCAL_OOM,
    EVENT_GROUP_KILL,
    EVENT_AT_LIMIT,
    EVENT_COUNT
};

static const enum metric event_metrics[EVENT_COUNT] = {
    [EVENT_KILL] = METRIC_CGROUP_EVENTS_OOM_KILL,
    [EVENT_LOCAL_KILL] = METRIC_CGROUP_LOCAL_OOM_KILL,
    [EVENT_OOM] = METRIC_CGROUP_EVENTS_OOM,
    [EVENT_LOCAL_OOM] = METRIC_CGROUP_LOCAL_OOM,
    [EVENT_GROUP_KILL] = METRIC_CGROUP_LOCAL_GROUP_KILL,
    [EVENT_AT_LIMIT] = METRIC_CGROUP_LOCAL_MAX,
};

// A cgroup's first reading is where it starts: what that counts may be from before the recording.
// Only one that is known to be newborn starts at 0.
struct cgroup_counters {
    struct {
        bool known;
        int64_t value;
        uint64_t rose_ns;
    } events[EVENT_COUNT];
    uint64_t new_kills; // in this frame
};

void rise_done(struct rise *rise)
{
    buffer_done(&rise->cgroup);
    buffer_done(&rise->limit_cgroup);
}

int kill_add_rise(struct kill_evidence *evidence, struct rise rise, struct slice cgroup,
                  struct slice limit_cgroup)
{
    for (size_t i = 0; rise.kind == KILL_OOM && i < evidence->rises.count; i++) {
        struct rise *earlier = &evidence->rises.items[i];
        if (earlier->kind == KILL_OOM && earlier->since_ns == rise.since_ns &&
            time_since(earlier->ts_ns, rise.ts_ns) <= SAME_BURST_NS &&
            slice_equals(buffer_slice(&earlier->cgroup), cgroup)) {
            earlier->count = MIN(earlier->count + rise.count, AMOUNT_MAX);
            earlier->is_group_kill |= rise.is_group_kill;
            return 0;
        }
    }
    int result = buffer_assign(&rise.cgroup, cgroup);
    if (result == 0)
        result = buffer_assign(&rise.limit_cgroup, limit_cgroup);
    if (result == 0)
        result = LIST_PUSH(&evidence->rises, rise);
    if (result < 0)
        rise_done(&rise);
    return result;
}

static bool was_short(const struct subject *subject, uint64_t since_ns, uint64_t ts_ns)
{
    if (!subject_has(subject, METRIC_MEMORY))
        return false;
    int64_t total = subject_last(subject, METRIC_LIMIT);
    int64_t used =
        MAX(subject_reach(subject, since_ns, ts_ns), subject_at(subject, METRIC_MEMORY, ts_ns));
    return total > 0 && used >= total - total / SHORT_FRACTION;
}

bool machine_was_short(const struct history *history, uint64_t since_ns, uint64_t ts_ns)
{
    return was_short(&history->machine.subject, since_ns, ts_ns);
}

static int read_cgroup(struct kill_log *log, const struct cgroup *cgroup, uint64_t ts_ns)
{
    struct cgroup_counters *counters =
        idmap_obtain(&log->evidence->counters, cgroup->id, sizeof *counters);
    if (!counters)
        return -ENOMEM;
    if (cgroup->is_new)
        *counters = (struct cgroup_counters){0};
    bool is_local = !metric_is_present(&cgroup->counters, event_metrics[EVENT_KILL]);
    counters->new_kills = 0;
    for (enum event event = 0; event < EVENT_COUNT; event++) {
        if (!metric_is_present(&cgroup->counters, event_metrics[event]))
            continue;
        int64_t value = amount_of(metric_get(&cgroup->counters, event_metrics[event]));
        bool has_start = counters->events[event].known || cgroup->is_newborn;
        int64_t rise = has_start ? value - counters->events[event].value : 0;
        if (event == (is_local ? EVENT_LOCAL_KILL : EVENT_KILL))
            counters->new_kills = (uint64_t)MAX(rise, 0);
        if (rise > 0)
            counters->events[event].rose_ns = ts_ns;
        counters->events[event].known = true;
        counters->events[event].value = value;
    }
    return 0;
}

// The kernel counts these before the kill, and several readings may fall in between.
static bool rose_with(const struct cgroup_counters *counters, enum event event,
                      const struct rise *rise)
{
    return counters->events[event].rose_ns &&
           time_since(counters->events[event].rose_ns, rise->since_ns) <= LEAD_NS;
}

// Its count may have risen before its first reading, or seconds before the kill on a slow console.
static bool stayed_out_of_memory(const struct history *history, const struct cgroup *cgroup,
                                 const struct cgroup_counters *counters, const struct rise *rise)
{
    const struct group *group =
        group_index_find(&history->groups, SUBJECT_CGROUP, buffer_slice(&cgroup->path));
    return counters->events[EVENT_LOCAL_OOM].value > 0 && group &&
           was_short(&group->subject, rise->since_ns, rise->ts_ns);
}

static bool hit_its_limit(const struct cgroup *cgroup, const struct cgroup_counters *counters,
                          const struct rise *rise, bool is_machine_short)
{
    if (counters->events[EVENT_LOCAL_OOM].known)
        return rose_with(counters, EVENT_LOCAL_OOM, rise);
    if (!metric_is_present(&cgroup->counters, METRIC_CGROUP_MAX))
        return false;
    if (counters->events[EVENT_OOM].known)
        return rose_with(counters, EVENT_OOM, rise);
    // Version 1 counts only the times that the limit was reached, which page cache does too.
    return rose_with(counters, EVENT_AT_LIMIT, rise) && !is_machine_short;
}

static int add_cgroup_rise(struct history *history, const struct cgroup_changes *cgroups,
                           const struct cgroup *counted, struct rise rise)
{
    struct kill_evidence *evidence = history->kills.evidence;
    const struct cgroup_counters *own = idmap_find(&evidence->counters, counted->id);
    bool is_short = machine_was_short(history, rise.since_ns, rise.ts_ns);
    rise.count = own->new_kills;
    rise.is_local = !own->events[EVENT_KILL].known;

    const struct cgroup *limiting = NULL;
    const struct cgroup *full = NULL;
    for (size_t i = 0; i < cgroups->count; i++) {
        const struct cgroup *outer = cgroups->all[i];
        const struct cgroup_counters *counters = idmap_find(&evidence->counters, outer->id);
        if (!counters ||
            !cgroup_path_contains(buffer_slice(&outer->path), buffer_slice(&counted->path)))
            continue;
        rise.is_group_kill |= rose_with(counters, EVENT_GROUP_KILL, &rise) ||
                              (!counters->events[EVENT_GROUP_KILL].known &&
                               metric_get(&outer->counters, METRIC_CGROUP_OOM_GROUP) > 0);
        if (hit_its_limit(outer, counters, &rise, is_short) &&
            (!limiting || outer->path.size > limiting->path.size))
            limiting = outer;
        if (stayed_out_of_memory(history, outer, counters, &rise) &&
            (!full || outer->path.size > full->path.size))
            full = outer;
    }
    if (!limiting && !is_short && !rose_with(own, EVENT_OOM, &rise))
        limiting = full;
    bool sees_every_limit =
        own->events[EVENT_OOM].known && !history->manifest.inner_cgroup_namespace;
    if (limiting || rose_with(own, EVENT_OOM, &rise))
        rise.scope = KILL_SCOPE_CGROUP;
    else if (sees_every_limit || is_short)
        rise.scope = KILL_SCOPE_MACHINE;
    return kill_add_rise(evidence, rise, buffer_slice(&counted->path),
                         limiting ? buffer_slice(&limiting->path) : SLICE(""));
}

static int forget_cgroup(struct history *history, const struct cgroup *cgroup, uint64_t ts_ns)
{
    struct kill_evidence *evidence = history->kills.evidence;
    void *counters = idmap_find(&evidence->counters, cgroup->id);
    if (counters)
        idmap_remove(&evidence->counters, counters);
    const struct group *group =
        group_index_find(&history->groups, SUBJECT_CGROUP, buffer_slice(&cgroup->path));
    if (!group || evidence->removals.count >= KILL_MAX_UNSETTLED)
        return 0;
    return LIST_PUSH(&evidence->removals, (struct removal){group->subject.id, ts_ns});
}

static int read_machine(struct history *history, const struct machine_view *view, struct rise rise)
{
    struct kill_evidence *evidence = history->kills.evidence;
    for (size_t i = 0; i < view->counter_count; i++) {
        int64_t value = amount_of(view->counters[i].value);
        if (view->counters[i].metric != METRIC_MACHINE_OOM_KILL)
            continue;
        if (evidence->has_machine_count && value > evidence->machine_count)
            rise.count = (uint64_t)(value - evidence->machine_count);
        evidence->has_machine_count = true;
        evidence->machine_count = value;
    }
    if (rise.count == 0)
        return 0;
    if (machine_was_short(history, rise.since_ns, rise.ts_ns))
        rise.scope = KILL_SCOPE_MACHINE;
    return kill_add_rise(evidence, rise, SLICE(""), SLICE(""));
}

static bool had_no_forks(struct kill_evidence *evidence, const struct frame_changes *changes)
{
    int64_t before = evidence->forks;
    for (size_t i = 0; i < changes->machine.counter_count; i++)
        if (changes->machine.counters[i].metric == METRIC_MACHINE_FORKS)
            evidence->forks = changes->machine.counters[i].value;
    return changes->frame->kind != FRAME_EXTRA && before > 0 && evidence->forks == before;
}

int kill_counters_read(struct history *history, const struct frame_changes *changes, uint64_t ts_ns)
{
    struct kill_log *log = &history->kills;
    const struct cgroup_changes *cgroups = &changes->cgroups;
    struct rise rise = {.since_ns = kill_sample_before(history, ts_ns), .ts_ns = ts_ns};
    rise.had_no_forks = had_no_forks(log->evidence, changes);
    log->has_counter |= log->evidence->has_machine_count && history->span.samples > 1;

    int result = 0;
    for (size_t i = 0; i < cgroups->gone_count && result == 0; i++)
        result = forget_cgroup(history, cgroups->gone[i], ts_ns);
    for (size_t i = 0; i < cgroups->changed_count && result == 0; i++)
        result = read_cgroup(log, cgroups->changed[i], ts_ns);
    for (size_t i = 0; i < cgroups->changed_count && result == 0; i++) {
        const struct cgroup_counters *counters =
            idmap_find(&log->evidence->counters, cgroups->changed[i]->id);
        if (counters->new_kills > 0)
            result = add_cgroup_rise(history, cgroups, cgroups->changed[i], rise);
    }
    return result < 0 ? result : read_machine(history, &changes->machine, rise);
}
