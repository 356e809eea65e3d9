// What the sampler remembers of a pid between samples.
#pragma once

#include "base/buffer.h"
#include "base/idmap.h"
#include "frame/file_id.h"

// Stands for what was last sent under a path: nothing (0), an errno, or a hash of bytes.
typedef uint64_t fingerprint;

#define FIRST_CONTENT_FINGERPRINT 4096 // above every errno

struct thread_state {
    fingerprint stat;
    fingerprint status;
    fingerprint time_in_state;
    uint64_t identity; // of its name and start time
    uint64_t start_ticks;
    uint64_t taken_in; // the frame's serial
};

struct descriptor_state {
    fingerprint link;
    fingerprint info;
    uint64_t taken_in;
};

struct task_parts {
    struct idmap threads;
    struct idmap descriptors;
};

// A file that key frames repeat, since reading it again would cost or disturb the process.
struct kept_file {
    int result;
    struct buffer bytes;
};

struct slow_files {
    bool wants_pss;
    bool wants_maps;
    bool settled; // read since the process last changed its program
    uint64_t read_ns;
    struct kept_file rollup;
    struct kept_file smaps;
};

// Cheap readings that move whenever a process's files can have.
struct gate {
    uint64_t cpu_ns;
    fingerprint statm;
    int statm_fd;
    int adj_fd;
    int adj_watch;
    bool valid;
    uint8_t runs; // samples in a row before which it ran
};

// A read that was left waiting for the process.
struct late_read {
    struct read_thread *thread;
    enum file_kind kind;
    uint64_t identity; // the process's, when it began
    uint64_t began_ns;
    bool is_over;
};

enum arguments_state {
    ARGUMENTS_UNREAD,
    ARGUMENTS_OUTDATED, // the process has a new name or program
    ARGUMENTS_READ
};

struct arguments_file {
    uint64_t program; // as of the last read
    uint64_t cpu_ns;  // likewise; 0 if unknown
    struct kept_file kept;
};

enum lineage {
    LINEAGE_UNKNOWN,
    LINEAGE_COMMAND, // COMMAND, or a descendant of it
    LINEAGE_OTHER
};

#define PROCESS_FILE_KINDS FILE_FD // those of SCOPE_PROCESS stand before this one

struct task {
    int32_t pid;
    int32_t ppid;
    struct gate gate;
    int stat_fd;
    int status_fd;
    uint64_t examined_in; // the frame's serial

    bool known : 1; // its stat has been understood
    bool selected : 1;
    bool name_matches : 1;
    bool sent : 1; // the consumer holds files of it
    bool has_memory : 1;
    bool parent_watched : 1;
    bool gone : 1;
    bool was_identified : 1; // at its last reading, the files of a renewed process were read too
    bool has_blocked : 1;    // the last read that could did
    bool is_incomplete : 1;  // a read failed for a passing reason, so all of it is read again
    bool was_incomplete : 1; // when the present reading began
    bool may_have_moved : 1; // to another cgroup
    enum lineage lineage : 2;
    enum arguments_state arguments_state : 2;
    int32_t stand_in; // a live thread, once the main thread has exited
    uint64_t start_ticks;
    uint64_t cpu_ticks;
    uint64_t identity; // of its name and program; 0 while it is unsettled

    struct arguments_file arguments;
    struct late_read *late_read; // NULL if there is none

    struct task_parts *parts; // NULL until one is read
    struct slow_files *slow;  // NULL unless they are wanted
    fingerprint sent_as[];    // for each kind of file that this recording reads
};
