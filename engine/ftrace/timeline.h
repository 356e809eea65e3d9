// Merges the CPUs: holds what the tracker needs of each event, and gives it back in time order.
#pragma once

#include "base/buffer.h"
#include "engine/ftrace/task_name.h"
#include "parsers/ftrace/event.h"

// Linux's CLONE_VM and CLONE_THREAD, for a build on any system.
#define CLONE_SHARES_MM 0x100
#define CLONE_SHARES_PID 0x10000

struct rss_change {
    bool has_mm;
    bool is_current;
    uint32_t mm_id;
    int64_t member;
    int64_t size_bytes;
};

struct moment {
    uint64_t ts_ns;
    uint64_t arrival;     // breaks ties
    enum event_role role; // ROLE_NONE says that /proc no longer has the process `subject`
    int32_t tid;
    int32_t tgid; // of `tid`; 0 unless its line gave it
    int32_t subject;
    struct task_name name; // the subject's or a heap's; for a memory counter, that of its line
    union {
        struct rss_change rss;
        uint64_t clone_flags;
        bool exit_precedes_teardown;
        int64_t oom_score_adj;
        struct {
            bool has_rss;
            int64_t rss_bytes;
            int64_t anon_bytes;
        } kill;
        int64_t lmkd_reason;
        struct {
            int32_t number;
            bool is_from_kernel;
        } signal;
        struct {
            uint32_t gpu;
            int64_t bytes;
        } total;
        struct {
            int64_t total_bytes;
            int64_t change_bytes;
        } ion;
        struct {
            uint32_t kind;
            uint32_t values[3]; // count, max_lat and avg_lat
        } mm_event;
    };
};

// Starts zeroed; free(heap.items) ends it.
struct timeline {
    LIST(struct moment) heap;
    uint64_t arrivals;
};

// False for an event that means nothing to the tracker.
bool moment_of_event(const struct event *event, struct moment *out);

MUST_CHECK int timeline_add(struct timeline *timeline, const struct moment *moment);

// Takes the earliest, if it is from before `limit_ns`.
bool timeline_take(struct timeline *timeline, uint64_t limit_ns, struct moment *out);
