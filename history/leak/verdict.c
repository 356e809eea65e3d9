#include "history/leak/verdict.h"

#include "history/amount.h"

#define LEAST_BYTES (512 * KIB)
#define LEAST_FILE_BYTES (2 * MIB) // a program pages in its code as it warms up
#define BRIEF_NS (60 * NS_PER_S)

static const struct {
    enum gauge gauge;
    const char *kind;
    int64_t least;
} suspects[] = {
    {GAUGE_PRIVATE, "anon", LEAST_BYTES}, {GAUGE_FILE, "file", LEAST_FILE_BYTES},
    {GAUGE_SHMEM, "shmem", LEAST_BYTES},  {GAUGE_GPU, "gpu", LEAST_BYTES},
    {GAUGE_FDS, "descriptors", 8},        {GAUGE_THREADS, "threads", 6},
};
_Static_assert(COUNT_OF(suspects) == VERDICT_MAX_LEAKS, "room for a leak of every kind");

// A compiler grows until it is done, and that is no leak.
static bool was_brief_job(const struct process_history *profile, uint64_t recording_ns)
{
    uint64_t life_ns = time_since(profile->span.start_ns, profile->span.end_ns);
    return profile->fate == FATE_EXITED && life_ns < MIN(BRIEF_NS, recording_ns / 10);
}

// A recorder holds descriptors for each process that it watches, up to a bound.
static bool is_recorder(const struct process_history *profile)
{
    return slice_starts_with(buffer_slice(&profile->name), SLICE("proctape"));
}

static void tell_swap_from_anon(const struct process_history *profile, struct leak *leak)
{
    const struct series *swap = &profile->gauges[GAUGE_SWAP].series;
    int64_t swapped = series_at(swap, leak->growth.end_ns) - series_at(swap, leak->growth.start_ns);
    int64_t tenth = leak->growth.amount / 10;
    if (swapped > leak->growth.amount - tenth)
        leak->kind = "swap";
    else
        leak->also_swap = swapped > tenth;
}

static void find_leaks(const struct process_history *profile, struct verdict *verdict)
{
    for (size_t i = 0; i < COUNT_OF(suspects); i++) {
        struct leak leak = {.gauge = suspects[i].gauge, .kind = suspects[i].kind};
        if (leak.gauge == GAUGE_FDS && is_recorder(profile))
            continue;
        if (leak.gauge == GAUGE_PRIVATE && !profile->gauges[GAUGE_PRIVATE].known)
            leak = (struct leak){.gauge = GAUGE_MEMORY, .kind = "rss"}; // before Linux 4.5
        if (!trend_find_growth(&profile->gauges[leak.gauge].series, profile->span,
                               suspects[i].least, &leak.growth))
            continue;
        if (leak.gauge == GAUGE_PRIVATE)
            tell_swap_from_anon(profile, &leak);
        if (gauge_is_bytes(leak.gauge)) {
            verdict->bytes_per_s += leak.growth.per_s;
            verdict->leaked_bytes += leak.growth.amount;
        }
        verdict->leaks[verdict->leak_count++] = leak;
    }
}

struct verdict verdict_for(const struct process_history *profile, uint64_t recording_ns)
{
    const struct time_span *span = &profile->span;
    struct verdict verdict = {
        .judged = trend_can_judge(*span) && !was_brief_job(profile, recording_ns),
        .has_rate = profile->gauges[GAUGE_MEMORY].known && span->end_ns > span->start_ns &&
                    (span->samples > 1 || trend_can_judge(*span)),
    };
    if (verdict.judged)
        find_leaks(profile, &verdict);
    if (verdict.has_rate && verdict.leaked_bytes == 0)
        verdict.bytes_per_s = trend_slope_per_s(&profile->gauges[GAUGE_MEMORY].series, *span);
    return verdict;
}
