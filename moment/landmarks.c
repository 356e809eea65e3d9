#include "moment/landmarks.h"

#include "history/history.h"
#include "moment/extent.h"

// A kill for memory goes before an earlier one by a mere signal.
static const struct kill_entry *first_kill(const struct kill_log *log)
{
    for (size_t i = 0; i < log->entries.count; i++)
        if (log->entries.items[i].kind != KILL_SIGNAL)
            return &log->entries.items[i];
    return log->entries.count > 0 ? &log->entries.items[0] : NULL;
}

// Logs and events date a kill, but counters and a wait status only tell that one has been. Either
// way it precedes a sample that missed the victim or saw its memory go, which may have begun a
// moment before it.
static uint64_t time_of(const struct kill_entry *kill)
{
    const uint64_t dating = BIT(KILL_SOURCE_FTRACE) | BIT(KILL_SOURCE_MARKER) |
                            BIT(KILL_SOURCE_KERNEL_LOG) | BIT(KILL_SOURCE_USER_LOG);
    uint64_t ts_ns = kill->sources & dating ? kill->ts_ns : kill->before_ns;
    const struct process_history *victim = kill->victim;
    if (!victim || !victim->in_proc)
        return ts_ns;
    const uint64_t signs_ns[] = {victim->present ? 0 : victim->gone_ns,
                                 victim->emptied_ns >= kill->before_ns ? victim->emptied_ns : 0,
                                 victim->fall_ns > kill->before_ns ? victim->fall_ns : 0};
    for (size_t i = 0; i < COUNT_OF(signs_ns); i++)
        if (signs_ns[i] > victim->subject.span.start_ns && signs_ns[i] <= ts_ns)
            ts_ns = signs_ns[i] - 1;
    return ts_ns;
}

struct landmarks history_landmarks(const struct history *history)
{
    const struct metric_history *used = subject_metric(&history->machine.subject, METRIC_MEMORY);
    struct landmarks landmarks = {.has_peak = used->known, .peak_ns = time_signed(used->peak_ns)};
    landmarks.is_of_selection = history->manifest.selection[0];
    const struct kill_entry *kill = first_kill(&history->kills);
    if (kill) {
        landmarks.has_kill = true;
        landmarks.kill_ns = time_signed(time_of(kill));
        landmarks.kill_seen_ns = time_signed(kill->ts_ns);
        // Only its vanishing shows who the victim of a counted kill was.
        if (kill->victim && !kill->is_certain)
            landmarks.kill_seen_ns = time_signed(MAX(kill->ts_ns, kill->victim->gone_ns));
    }
    return landmarks;
}
