// What a journal keeps of a subject: the figures that change from sample to sample on the screen.
#pragma once

enum row_kind {
    ROW_PROCESS,
    ROW_CGROUP,
    ROW_NAME,
    ROW_TREE,
    ROW_MACHINE,
};

enum row_field {
    FIELD_KIND,
    FIELD_PID,
    FIELD_UID,
    FIELD_STATE,     // the kernel's letter
    FIELD_IN_CGROUP, // the id of the nearest group of that kind that holds it, as are the next two
    FIELD_IN_NAME,
    FIELD_IN_TREE,
    FIELD_MEMORY, // a process's RSS; a group's, with shared pages once; what the machine uses
    FIELD_LIMIT,  // the machine's is all its memory
    FIELD_THROTTLE_LIMIT,
    FIELD_SWAP,
    FIELD_ANON,
    FIELD_PSS,
    FIELD_THREADS,
    FIELD_FDS,
    FIELD_CPU_NS,     // a running total, as is the next
    FIELD_STALLED_NS, // waiting for memory
    FIELD_COUNT
};

enum row_text {
    ROW_TEXT_NAME, // a cgroup's is its path
    ROW_TEXT_ARGUMENTS,
    ROW_TEXT_COUNT
};

static inline enum row_field field_of_holder(enum row_kind group)
{
    return group == ROW_CGROUP ? FIELD_IN_CGROUP
           : group == ROW_NAME ? FIELD_IN_NAME
                               : FIELD_IN_TREE;
}
