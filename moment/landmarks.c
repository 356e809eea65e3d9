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
// way it precedes the sample that missed the victim, which may have begun a moment before it.
static uint64_t time_of(const struct kill_entry *kill)
{
    const uint64_t dating = BIT(KILL_SOURCE_FTRACE) | BIT(KILL_SOURCE_MARKER) |
                            BIT(KILL_SOURCE_KERNEL_LOG) | BIT(KILL_SOURCE_USER_LOG);
    uint64_t ts_ns = kill->sources & dating ? kill->ts_ns : kill->before_ns;
    const struct process_history *victim = kill->victim;
    bool was_missed = victim && victim->in_proc && !victim->present &&
                      victim->gone_ns > victim->subject.span.start_ns && victim->gone_ns <= ts_ns;
    return was_missed ? victim->gone_ns - 1 : ts_ns;
}

struct landmarks history_landmarks(const struct history *history)
{
    const struct metric_history *used = subject_metric(&history->machine.subject, METRIC_MEMORY);
    struct landmarks landmarks = {.has_peak = used->known, .peak_ns = time_signed(used->peak_ns)};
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
