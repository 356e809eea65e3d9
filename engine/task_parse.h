// What the engine takes from a stat or a status. It depends on the bytes alone and holds no
// pointer, so any thread can make it.
#pragma once

#include "frame/file_id.h"
#include "parsers/stat.h"
#include "parsers/status.h"

// What is kept of a stat: the members are those of struct proc_stat.
struct stat_figures {
    char state;
    bool is_kthread; // by its flags, as is the next
    bool is_unexeced_fork;
    uint16_t wait_status; // 0 if its exit code is none
    int64_t ppid;
    uint64_t minor_faults;
    uint64_t major_faults;
    uint64_t utime_ticks;
    uint64_t stime_ticks;
    int64_t threads;
    uint64_t start_ticks;
    uint64_t vsize_bytes;
    int64_t rss_pages;
    uint64_t program_mark;
};

struct status_figures {
    char state;
    bool has_name;
    uint32_t present;
    uint64_t values[STATUS_FIELD_COUNT];
};

// The bytes at the start of a file that were last parsed. Most files come again unchanged: all at a
// key frame, and a status whenever only its counts of switches moved.
struct parsed_bytes {
    uint64_t hash;
    uint32_t size; // 0 if there are none
    bool is_whole; // the parser looked as far as the end
};

struct task_parse {
    struct parsed_bytes bytes;
    uint32_t name_at; // in the file; a status has it escaped
    uint32_t name_size;
    union {
        struct stat_figures stat;
        struct status_figures status;
    };
    size_t nspid_count; // of a status
    int32_t nspid[LIMIT_NAMESPACE_LEVELS];
};

static inline bool task_parse_has_kind(enum file_kind kind)
{
    return kind == FILE_STAT || kind == FILE_STATUS || kind == FILE_THREAD_STAT ||
           kind == FILE_THREAD_STATUS;
}

// For one of those kinds. -EINVAL, with `error`, if the file is malformed.
MUST_CHECK int task_parse(enum file_kind kind, struct slice bytes, struct task_parse *out,
                          struct parse_error *error);

// Whether parsing them would give what it gave before.
bool task_parse_is_repeat(struct slice bytes, struct parsed_bytes before);
