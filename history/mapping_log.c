#include "history/mapping_log.h"

#include "history/amount.h"

void mapping_log_done(struct mapping_log *log)
{
    for (size_t i = 0; i < MAPPING_LOG_READINGS; i++)
        mapping_sizes_done(&log->readings[i].sizes);
    log->count = 0;
}

// Drops the reading whose loss leaves the shortest gap. Its buffers go to the end, for reuse.
static void thin_out(struct mapping_log *log, uint64_t next_ns)
{
    struct mapping_reading *readings = log->readings;
    size_t last = --log->count;
    size_t chosen = last;
    uint64_t least_ns = time_since(readings[last - 1].ts_ns, next_ns);
    for (size_t i = 1; i < last; i++) {
        uint64_t gap_ns = time_since(readings[i - 1].ts_ns, readings[i + 1].ts_ns);
        if (gap_ns < least_ns) {
            chosen = i;
            least_ns = gap_ns;
        }
    }
    struct mapping_reading dropped = readings[chosen];
    memmove(&readings[chosen], &readings[chosen + 1], (last - chosen) * sizeof *readings);
    readings[last] = dropped;
}

int mapping_log_add(struct mapping_log *log, const struct mappings *mappings, uint64_t ts_ns)
{
    if (log->count == MAPPING_LOG_READINGS)
        thin_out(log, ts_ns);
    struct mapping_reading *reading = &log->readings[log->count];
    reading->ts_ns = ts_ns;
    int result = mapping_sizes_assign(&reading->sizes, mappings);
    log->count += result == 0;
    return result;
}

const struct mapping_reading *mapping_log_last(const struct mapping_log *log)
{
    return &log->readings[MAX(log->count, 1) - 1];
}

const struct mapping_reading *mapping_log_since(const struct mapping_log *log, uint64_t ts_ns)
{
    const struct mapping_reading *last = mapping_log_last(log);
    const struct mapping_reading *reading = log->readings;
    while (reading < last && reading->ts_ns < ts_ns)
        reading++;
    bool is_late = time_since(ts_ns, reading->ts_ns) > time_since(reading->ts_ns, last->ts_ns);
    return reading > log->readings && is_late ? reading - 1 : reading;
}
