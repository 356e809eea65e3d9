#include "parsers/ftrace/cpu_stats.h"

const struct cpu_stat_info cpu_stat_table[CPU_STAT_COUNT] = {
    [CPU_STAT_ENTRIES] = {"entries:", "entries", false},
    [CPU_STAT_OVERRUN] = {"overrun:", "overrun", false},
    [CPU_STAT_COMMIT_OVERRUN] = {"commit overrun:", "commit_overrun", false},
    [CPU_STAT_BYTES] = {"bytes:", "bytes", false},
    [CPU_STAT_OLDEST_EVENT_NS] = {"oldest event ts:", "oldest_event_ns", true},
    [CPU_STAT_NOW_NS] = {"now ts:", "now_ns", true},
    [CPU_STAT_DROPPED_EVENTS] = {"dropped events:", "dropped_events", false},
    [CPU_STAT_READ_EVENTS] = {"read events:", "read_events", false},
};

// A time with no point is in the units of a clock that does not count nanoseconds.
/*@ requires sound(text);
    assigns *value; */
static bool parse_value(struct cursor text, bool is_time, uint64_t *value)
{
    cursor_blanks(&text);
    struct cursor seconds = text;
    if (cursor_unsigned(&text, UINT64_MAX, value) && cursor_only_space(&text))
        return true;
    return is_time && cursor_seconds(&seconds, value) && cursor_only_space(&seconds);
}

int cpu_stats_parse(struct slice input, struct cpu_stats *out, struct parse_error *error)
{
    struct cpu_stats stats = {0};
    struct cursor text = cursor_text(input, 0);
    /*@ loop invariant sound(text);
        loop assigns text.at, line, stats;
        loop variant text.end - text.at; */
    for (struct cursor line; cursor_line(&text, &line);) {
        /*@ loop invariant 0 <= i <= CPU_STAT_COUNT;
            loop invariant sound(line);
            loop assigns i, line.at, stats;
            loop variant CPU_STAT_COUNT - i; */
        for (size_t i = 0; i < CPU_STAT_COUNT; i++) {
            if (!cursor_literal(&line, SLICE_IN(cpu_stat_table[i].key)))
                continue;
            if (!parse_value(line, cpu_stat_table[i].is_time, &stats.values[i]))
                return cursor_fail(&line, cpu_stat_table[i].name, error);
            stats.present |= 1U << i;
        }
    }
    if (!(stats.present & BIT(CPU_STAT_ENTRIES)))
        return cursor_fail(&text, "entries", error);
    *out = stats;
    return 0;
}
