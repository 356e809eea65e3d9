// The task table of an OOM report.
#pragma once

#include "parsers/cursor.h"

enum oom_column {
    OOM_TASK_UID,
    OOM_TASK_TGID,
    OOM_TASK_VIRT,
    OOM_TASK_RSS,
    OOM_TASK_ANON,
    OOM_TASK_FILE,
    OOM_TASK_SHMEM,
    OOM_TASK_SWAP,
    OOM_TASK_PAGE_TABLES, // in bytes
    OOM_TASK_SCORE_ADJ,
    OOM_TASK_OTHER,
};

#define OOM_MAX_COLUMNS 24

// Those between the pid and the name. Zeroed where the header is lost: the row's own numbers then
// tell as much as they can.
struct oom_columns {
    size_t count;
    enum oom_column at[OOM_MAX_COLUMNS];
};

struct oom_task {
    int32_t pid; // of the process, although old kernels also list its threads
    bool is_thread;
    struct slice name;
    uint32_t present;               // a bit for each oom_column
    int64_t values[OOM_TASK_OTHER]; // sizes are bytes
};

// Each reads from the opening bracket on. With `page_bytes` 0, sizes stay in pages.
/*@ requires sound(line);
    assigns *out;
    ensures out->count <= OOM_MAX_COLUMNS || out->count == \old(out->count); */
bool oom_columns_parse(struct cursor line, struct oom_columns *out);

/*@ requires sound(line) && columns->count <= OOM_MAX_COLUMNS;
    assigns *out; */
bool oom_task_parse(struct cursor line, const struct oom_columns *columns, uint64_t page_bytes,
                    struct oom_task *out);

// Fails if the size is negative or too large.
/*@ assigns *bytes; */
bool oom_pages_to_bytes(int64_t pages, uint64_t page_bytes, int64_t *bytes);
