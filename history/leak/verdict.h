// Whether a process leaks, what, and how fast.
#pragma once

#include "history/leak/trend.h"
#include "history/process.h"

#define VERDICT_MAX_LEAKS 6

struct leak {
    enum gauge gauge;
    const char *kind; // "anon", "swap", "file", "shmem", "rss", "gpu", "descriptors" or "threads"
    bool also_swap;   // the kind is "anon", and part of the growth went to swap
    struct growth growth;
};

struct verdict {
    bool judged;        // it was watched for long enough to tell
    bool has_rate;      // and long enough for a slope, which takes two samples
    double bytes_per_s; // of its leaks of memory; without any, the typical slope of RSS and swap
    int64_t leaked_bytes;
    size_t leak_count;
    struct leak leaks[VERDICT_MAX_LEAKS];
};

struct verdict verdict_for(const struct process_history *profile, uint64_t recording_ns);
