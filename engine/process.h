// A process as sinks see it: how it stands now, and what this frame changed.
#pragma once

#include "base/buffer.h"
#include "base/idmap.h"
#include "engine/metrics.h"
#include "parsers/smaps.h"

// A pid with its start time. start_ns is 0 where it is unknown.
struct process_key {
    int32_t pid;
    uint64_t start_ns;
};

// The NSpid line without its first number.
struct namespace_ids {
    int32_t *ids;
    size_t count;
};

struct frequency_time {
    uint32_t policy; // its first CPU
    uint32_t khz;
    uint32_t index; // from 1, into all the lists of the frequency table; 0 if it is not there
    bool first;     // may be its first report since the last key frame
    uint64_t ticks;
    int64_t ns;
};

struct thread {
    int32_t tid;
    bool announce; // first seen, renamed, or a key frame
    bool has_name;
    struct buffer name;
    struct namespace_ids nstid;
    LIST(struct frequency_time) times; // only the totals that this frame changed
};

struct descriptor {
    int32_t fd;
    bool has_path;
    bool changed;
    bool has_size;      // an open memfd, tmpfs or deleted file has one
    int64_t size_bytes; // what is allocated, not its length
    uint64_t device;    // with the inode, tells that two descriptors are one file
    uint64_t inode;
    struct buffer path;
};

struct mappings {
    bool present;
    bool changed;
    LIST(struct smaps_mapping) list;
    struct buffer paths; // what the list's slices point into
};

struct process {
    struct process_key key;
    bool is_new;   // not known before this frame, key frames notwithstanding
    bool announce; // new, exec, death, another name, parent, uid or cgroup, or a key frame
    bool has_start;
    bool has_name;
    bool has_ppid;
    bool has_uid;
    bool is_kthread;
    bool is_unselected;    // outside the selection, and read only because an event mentioned it
    bool is_zombie;        // every thread has exited
    bool is_unexeced_fork; // it still runs its parent's program, and may share its pages
    bool has_wait_status;  // a zombie's, where we may see it and it is not 0
    char state;            // the kernel's letter; 0 if unknown
    int32_t wait_status;   // as Linux encodes it: 9 is SIGKILL, 256 is exit(1)
    int32_t ppid;
    uint32_t uid;
    struct buffer name;      // the kernel's, else the base name of the first argument
    struct buffer arguments; // as cmdline_parse gives them
    struct buffer exe;       // empty if unknown
    struct buffer cgroup;
    struct namespace_ids nspid;
    struct metric_values counters;
    uint64_t stuck_since_ns;  // not 0 when this frame says that a read of its files hangs
    uint64_t smaps_read_ns;   // not 0 when this frame repeats older smaps figures
    struct idmap threads;     // struct thread, by tid; those that were recorded
    struct idmap descriptors; // struct descriptor, by number
    struct mappings mappings;
};
