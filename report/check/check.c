#include "report/check/check.h"

#include "base/name_match.h"
#include "history/leak/verdict.h"

#include <stdlib.h>

static const enum metric peak_gauges[] = {
    [BUDGET_RSS] = METRIC_RSS, [BUDGET_PSS] = METRIC_PSS,         [BUDGET_SWAP] = METRIC_SWAP,
    [BUDGET_FDS] = METRIC_FDS, [BUDGET_THREADS] = METRIC_THREADS,
};

void check_done(struct check *check)
{
    history_done(&check->history);
    free(check->tallies.items);
}

int check_add(struct check *check, const struct budget *budget)
{
    return LIST_PUSH(&check->tallies, (struct budget_result){.budget = *budget});
}

static struct measurement reading_of(const struct process_history *profile)
{
    struct measurement reading = {.ts_ns = process_history_end_ns(profile),
                                  .pid = profile->pid,
                                  .name_size = profile->subject.name.size};
    if (profile->subject.name.size > 0)
        memcpy(reading.name, profile->subject.name.data, profile->subject.name.size);
    return reading;
}

// False if the recording does not have the figure.
static bool measure(const struct budget *budget, const struct process_history *profile,
                    struct measurement *reading)
{
    if (budget->metric == BUDGET_KILLS) {
        reading->value = process_history_was_killed(profile);
        if (profile->fate == FATE_PROBABLY_KILLED)
            reading->remark = "the likely victim";
        return true;
    }
    if (budget->metric == BUDGET_GROWTH) {
        struct verdict verdict = profile->subject.verdict;
        reading->value = verdict.bytes_per_s;
        reading->remark = verdict.leaked_bytes > 0 ? "a suspected leak" : NULL;
        return verdict.has_rate;
    }
    if (budget->unit == BUDGET_PERCENT) {
        reading->value = process_history_cpu_percent(profile);
        return reading->value >= 0;
    }
    if (budget->metric == BUDGET_CPU) {
        reading->value = (double)process_history_cpu_ns(profile);
        return profile->has_cpu && (profile->born_within || profile->subject.span.samples > 1);
    }
    const struct metric_history *metric = process_metric(profile, peak_gauges[budget->metric]);
    reading->value = (double)metric->peak;
    reading->ts_ns = metric->peak_ns;
    reading->remark = metric_peaked_between_samples(metric) ? "between samples" : NULL;
    return metric->known;
}

static void keep_if_worst(struct budget_result *tally, const struct measurement *reading)
{
    size_t rank = tally->worst_count;
    while (rank > 0 && reading->value > tally->worst[rank - 1].value)
        rank--;
    if (rank == AUDIT_WORST)
        return;
    tally->worst_count = MIN(tally->worst_count + 1, AUDIT_WORST);
    memmove(&tally->worst[rank + 1], &tally->worst[rank],
            (tally->worst_count - 1 - rank) * sizeof *reading);
    tally->worst[rank] = *reading;
}

static bool is_for_all(const struct budget_result *tally)
{
    return strcmp(tally->budget.glob, "*") == 0;
}

static void note_gap(struct budget_result *tally, const struct process_history *profile)
{
    if (!tally->has_gap)
        tally->gap = reading_of(profile);
    tally->has_gap = true;
}

static bool may_be_unnamed_victim(const struct history *history,
                                  const struct process_history *profile)
{
    const struct kill_log *log = &history->kills;
    if (profile->fate != FATE_EXITED)
        return false;
    for (size_t i = 0; i < log->entries.count; i++)
        if (!log->entries.items[i].traced && kill_entry_could_be(&log->entries.items[i], profile))
            return true;
    return false;
}

static void hold_against(const struct history *history, struct budget_result *tally,
                         const struct process_history *profile)
{
    const struct budget *budget = &tally->budget;
    if (!name_matches(budget->glob, buffer_slice(&profile->subject.name),
                      buffer_slice(&profile->arguments)))
        return;
    tally->matched++;
    struct measurement reading = reading_of(profile);
    if (measure(budget, profile, &reading)) {
        tally->measured++;
        tally->over += reading.value > budget->limit;
        tally->total += reading.value;
        keep_if_worst(tally, &reading);
    } else if (process_metric(profile, METRIC_RSS)->known || profile->fate == FATE_RUNNING) {
        bool was_fleeting = profile->subject.span.samples < 2 &&
                            (profile->born_within || profile->fate != FATE_RUNNING);
        tally->unmeasured += !profile->is_kthread;
        if (!was_fleeting && !profile->is_kthread && !is_for_all(tally))
            note_gap(tally, profile);
    }
    if (budget->metric == BUDGET_KILLS && may_be_unnamed_victim(history, profile))
        note_gap(tally, profile);
}

static void take_profile(void *context, const struct process_history *profile)
{
    struct check *check = context;
    for (size_t i = 0; i < check->tallies.count; i++)
        hold_against(&check->history, &check->tallies.items[i], profile);
}

struct sink check_sink(struct check *check)
{
    check->history.processes.on_evict = take_profile;
    check->history.processes.context = check;
    return history_sink(&check->history);
}

// Whoever the victims were, "*" matches them.
static void count_every_kill(const struct kill_log *log, struct budget_result *tally)
{
    tally->total = (double)kill_log_total(log);
    tally->has_gap = false;
    for (size_t i = 0; i < log->entries.count; i++) {
        const struct kill_entry *entry = &log->entries.items[i];
        uint64_t unnamed = entry->count - (entry->victim != NULL);
        if (unnamed > 0)
            keep_if_worst(tally,
                          &(struct measurement){.value = (double)unnamed, .ts_ns = entry->ts_ns});
    }
}

static bool knows_victims(const struct history *history, const struct budget_result *tally)
{
    return history_sees_kills(history) &&
           (is_for_all(tally) || !kill_log_has_unknown_victims(&history->kills));
}

static enum outcome outcome_of(const struct history *history, const struct budget_result *tally)
{
    bool is_kills = tally->budget.metric == BUDGET_KILLS;
    if (is_kills ? tally->total > tally->budget.limit : tally->over > 0)
        return OUTCOME_BROKEN;
    if (tally->matched == 0)
        return OUTCOME_NO_MATCH;
    if (tally->measured == 0 || tally->has_gap || (is_kills && !knows_victims(history, tally)))
        return OUTCOME_NOT_RECORDED;
    return OUTCOME_KEPT;
}

void check_finish(struct check *check)
{
    const struct history *history = &check->history;
    for (size_t i = 0; i < history->processes.list.count; i++)
        take_profile(check, history->processes.list.items[i]);
    for (size_t i = 0; i < check->tallies.count; i++) {
        struct budget_result *tally = &check->tallies.items[i];
        if (tally->budget.metric == BUDGET_KILLS && is_for_all(tally))
            count_every_kill(&history->kills, tally);
        tally->outcome = outcome_of(history, tally);
    }
}
