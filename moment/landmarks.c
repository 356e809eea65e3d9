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

struct landmarks history_landmarks(const struct history *history)
{
    const struct metric_history *used = subject_metric(&history->machine.subject, METRIC_MEMORY);
    struct landmarks landmarks = {.has_peak = used->known, .peak_ns = time_signed(used->peak_ns)};
    const struct kill_entry *kill = first_kill(&history->kills);
    if (kill) {
        bool has_own_time = kill_entry_is_traced(kill) && kill->kind != KILL_SIGNAL;
        landmarks.has_kill = true;
        landmarks.kill_ns = time_signed(has_own_time ? kill->ts_ns : kill->before_ns);
        landmarks.kill_seen_ns = time_signed(kill->ts_ns);
    }
    return landmarks;
}
