// Whether a subject leaks, what, and how fast.
#pragma once

#include "engine/metrics.h"
#include "history/leak/trend.h"

// Growth that takes no memory for good.
enum look_alike {
    LOOK_ALIKE_NONE,
    LOOK_ALIKE_LAZY_FREE,      // pages given back with MADV_FREE; --pss tells
    LOOK_ALIKE_SHARED_SEGMENT, // a segment of fixed size is being touched; --pss and --fds tell
    LOOK_ALIKE_PAGE_CACHE,     // files that are mapped, and can be dropped
};

struct subject;

// Its pointers and slices last until the history changes.
struct leak {
    enum metric metric;
    const char *kind; // the table's word; also "swap", and "rss" where RSS is not split
    bool also_swap;   // the kind is "anon", and part of the growth went to swap
    bool until_kill;  // it is a leak only since it led up to a kill
    struct growth growth;
    enum look_alike doubt; // what the recording cannot tell it from

    // Another subject whose leak is this one, and names the culprit better. NULL for none.
    const struct subject *told_by;

    struct slice mount; // the tmpfs that grew; empty if unknown
    struct slice file;  // the file that grew, or what the descriptors open; empty if unknown
    const struct subject *holder; // the process that has that file open, if it is not the subject
    struct slice newcomers; // the name of most of the processes that pile up; empty if unknown
};

// Starts zeroed.
struct verdict {
    bool judged;        // it was watched for long enough to tell, and is no passing job
    bool has_rate;      // and long enough for a slope, which takes two samples
    double bytes_per_s; // of its leaks of memory; without any, the typical slope of its memory
    int64_t leaked_bytes;
    LIST(struct leak) leaks;
    LIST(struct leak) look_alikes; // growth that is no leak; `doubt` says what it is
};

// NULL if it has no leak of that metric.
static inline const struct leak *verdict_leak_of(const struct verdict *verdict, enum metric metric)
{
    for (size_t i = 0; i < verdict->leaks.count; i++)
        if (verdict->leaks.items[i].metric == metric)
            return &verdict->leaks.items[i];
    return NULL;
}

// For rankings: above 0 if there is any leak.
static inline int64_t verdict_weight(const struct verdict *verdict)
{
    return verdict->leaked_bytes + (int64_t)verdict->leaks.count;
}
