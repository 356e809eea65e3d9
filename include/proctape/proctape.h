// libproctape: parsers for Linux's /proc and cgroup files, ftrace pages and logs of kills, and a
// reader for proctape's snapshots.
//
// A function that can fail gives a negative errno and leaves its result alone. The library prints
// nothing and has no global state, so any threads may call it.
//
// A struct that starts with `struct_size` may grow at its end in a later version. Set that member
// to the struct's sizeof; a size that no struct has is -EINVAL. The library touches no more bytes
// than that, and zeroes the members that it is too old to know, which makes them absent.
// Where the library hands such a struct to a callback, it sets the size, and what lies beyond that
// is not there. A callback's struct lasts until it returns.
#ifndef PROCTAPE_PROCTAPE_H
#define PROCTAPE_PROCTAPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define PROCTAPE_API __attribute__((visibility("default")))
#else
#define PROCTAPE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// The version of the library that is running, such as "0.1.0".
PROCTAPE_API const char *proctape_version(void);

// Borrowed bytes, with no terminator. `data` may be NULL if `size` is 0.
struct proctape_bytes {
    const char *data;
    size_t size;
};

// A value that not every kernel gives for every task. One that is absent reads as 0.
struct proctape_optional {
    bool present;
    uint64_t value;
};

// Parsers
//
// Each takes a whole file, allocates nothing, and gives bytes that point into that file. Malformed
// input is -EBADMSG, and is described in `error` unless that is NULL. A function that ends in _next
// gives 1 for an item and 0 at the end; the others give 0.

struct proctape_parse_error {
    size_t struct_size;
    const char *field; // what was bad or missing; a string constant
    size_t offset;     // from the start of the input
};

// How far a _next function has come in one input. It starts zeroed.
struct proctape_position {
    uint64_t opaque[4];
};

// /proc/PID/stat and /proc/PID/task/TID/stat. Every kernel gives all of these.
struct proctape_stat {
    size_t struct_size;
    struct proctape_bytes name;
    char state;
    int64_t pid;
    int64_t ppid;
    uint64_t flags;
    uint64_t minor_faults;
    uint64_t major_faults;
    uint64_t utime_ticks;
    uint64_t stime_ticks;
    int64_t threads;
    uint64_t start_ticks;
    uint64_t vsize_bytes;
    int64_t rss_pages;
};

PROCTAPE_API int proctape_parse_stat(struct proctape_bytes input, struct proctape_stat *out,
                                     struct proctape_parse_error *error);

// /proc/PID/status and /proc/PID/task/TID/status.
struct proctape_status {
    size_t struct_size;
    char name[64]; // unescaped, as stat has it, and NUL-terminated; cut if it is longer
    bool has_name;
    char state;           // 0 if absent
    uint32_t nspid_count; // 0 if absent
    int32_t nspid[33];    // outermost first
    struct proctape_optional tgid;
    struct proctape_optional pid;
    struct proctape_optional ppid;
    struct proctape_optional uid; // the real one
    struct proctape_optional threads;
    struct proctape_optional kthread;
    struct proctape_optional vm_size_kb;
    struct proctape_optional vm_rss_kb;
    struct proctape_optional rss_anon_kb;
    struct proctape_optional rss_file_kb;
    struct proctape_optional rss_shmem_kb;
    struct proctape_optional vm_swap_kb;
    struct proctape_optional vm_lck_kb;
    struct proctape_optional vm_hwm_kb;
};

PROCTAPE_API int proctape_parse_status(struct proctape_bytes input, struct proctape_status *out,
                                       struct proctape_parse_error *error);

// /proc/PID/statm. The kernel gives zeros for a task without an address space.
struct proctape_statm {
    size_t struct_size;
    uint64_t size_pages;
    uint64_t resident_pages;
    uint64_t shared_pages; // file plus shmem
    uint64_t text_pages;
    uint64_t data_pages;
};

PROCTAPE_API int proctape_parse_statm(struct proctape_bytes input, struct proctape_statm *out,
                                      struct proctape_parse_error *error);

// /proc/PID/oom_score_adj.
PROCTAPE_API int proctape_parse_oom_score_adj(struct proctape_bytes input, int32_t *out,
                                              struct proctape_parse_error *error);

// /proc/PID/cmdline, an argument at a time. Empty ones at the end cannot be told from the padding
// of a rewritten title, and are dropped.
PROCTAPE_API int proctape_parse_cmdline_next(struct proctape_bytes input,
                                             struct proctape_position *position,
                                             struct proctape_bytes *out,
                                             struct proctape_parse_error *error);

// A mapping of /proc/PID/smaps. /proc/PID/smaps_rollup holds one.
struct proctape_mapping {
    size_t struct_size;
    struct proctape_bytes path; // as printed, so a newline is \012; empty if there is none
    char permissions[5];        // such as "r-xp"
    uint64_t start;
    uint64_t end;
    struct proctape_optional rss_kb;
    struct proctape_optional pss_kb;
    struct proctape_optional pss_anon_kb;
    struct proctape_optional pss_file_kb;
    struct proctape_optional pss_shmem_kb;
    struct proctape_optional swap_kb;
    struct proctape_optional swap_pss_kb;
    struct proctape_optional private_clean_kb;
    struct proctape_optional private_dirty_kb;
    struct proctape_optional shared_clean_kb;
    struct proctape_optional shared_dirty_kb;
    struct proctape_optional locked_kb;
};

PROCTAPE_API int proctape_parse_smaps_next(struct proctape_bytes input,
                                           struct proctape_position *position,
                                           struct proctape_mapping *out,
                                           struct proctape_parse_error *error);

// A line of Android's /proc/PID/time_in_state, or of cpufreq's stats/time_in_state.
struct proctape_time_in_state {
    size_t struct_size;
    struct proctape_optional policy; // its first CPU
    uint64_t khz;
    uint64_t ticks;
};

PROCTAPE_API int proctape_parse_time_in_state_next(struct proctape_bytes input,
                                                   struct proctape_position *position,
                                                   struct proctape_time_in_state *out,
                                                   struct proctape_parse_error *error);

enum proctape_rss_member {
    PROCTAPE_RSS_UNKNOWN = 0,
    PROCTAPE_RSS_FILE = 1,
    PROCTAPE_RSS_ANON = 2,
    PROCTAPE_RSS_SWAP = 3,
    PROCTAPE_RSS_SHMEM = 4,
    PROCTAPE_RSS_UNRECLAIMABLE = 5 // some Android kernels
};

// What follows "rss_stat: " in a line of a text trace, in any kernel's spelling.
struct proctape_rss_stat {
    size_t struct_size;
    int32_t member; // an enum proctape_rss_member, of which later versions may have more
    struct proctape_optional mm_id;
    struct proctape_optional curr; // 1 if the memory is that of the task that was running
    int64_t size_bytes;
};

PROCTAPE_API int proctape_parse_rss_stat(struct proctape_bytes input, struct proctape_rss_stat *out,
                                         struct proctape_parse_error *error);

// /proc/PID/cgroup. Gives the cgroup that accounts for the process's memory: that of the version 1
// memory controller, else the unified one.
PROCTAPE_API int proctape_parse_cgroup(struct proctape_bytes input, struct proctape_bytes *out,
                                       struct proctape_parse_error *error);

// A cgroup's file of one number, such as memory.current, memory.max or memory.limit_in_bytes. Each
// way to say "no limit" gives a value that is absent.
PROCTAPE_API int proctape_parse_cgroup_amount(struct proctape_bytes input,
                                              struct proctape_optional *out,
                                              struct proctape_parse_error *error);

// A line of memory.stat, memory.events, memory.oom_control, /proc/meminfo or /proc/vmstat.
struct proctape_keyed_value {
    size_t struct_size;
    struct proctape_bytes key; // without meminfo's colon
    uint64_t value;            // as printed: meminfo's are kB
};

PROCTAPE_API int proctape_parse_keyed_next(struct proctape_bytes input,
                                           struct proctape_position *position,
                                           struct proctape_keyed_value *out,
                                           struct proctape_parse_error *error);

// memory.pressure, and the files of /proc/pressure: how long some or all tasks have been stalled.
struct proctape_pressure {
    size_t struct_size;
    struct proctape_optional some_total_us;
    struct proctape_optional full_total_us;
};

PROCTAPE_API int proctape_parse_pressure(struct proctape_bytes input, struct proctape_pressure *out,
                                         struct proctape_parse_error *error);

// Logs of kills
//
// Any text is a log, and lines of other kinds are passed over. Text that it does not give is empty,
// and a pid 0. Names keep the log's escapes. `page_bytes` is the logging machine's, or 0 to work it
// out from each report. Anything but 0 from `visit` stops the walk and is returned.

enum proctape_killer {
    PROCTAPE_KILLER_OOM = 0,
    PROCTAPE_KILLER_LOW_MEMORY = 1, // Android's
    PROCTAPE_KILLER_EARLYOOM = 2,
    PROCTAPE_KILLER_OOMD = 3
};

struct proctape_kill {
    size_t struct_size;
    int32_t killer; // an enum proctape_killer, of which later versions may have more
    // The killer's own line names the victim. Otherwise that line is missing: this one was only
    // chosen, and a child may have died for it, or another program speaks of it, perhaps again.
    bool is_certain;
    bool is_at_cgroup_limit;
    int32_t pid;
    int32_t asker_pid; // who asked for the memory
    struct proctape_bytes name;
    struct proctape_bytes cgroup;
    struct proctape_bytes asker_name;
    struct proctape_bytes limit_cgroup; // whose limit was hit
    struct proctape_bytes report;       // the part of the log that tells of it
    struct proctape_optional uptime_ns;
    struct proctape_optional limit_bytes;
    struct proctape_optional rss_bytes;
    struct proctape_optional anon_bytes;
    struct proctape_optional file_bytes;
    struct proctape_optional shmem_bytes;
    struct proctape_optional swap_bytes;
};

// Calls `visit` for each victim in dmesg's output, /dev/kmsg, a syslog, the journal or logcat.
PROCTAPE_API int proctape_parse_kills(struct proctape_bytes log, uint64_t page_bytes,
                                      int (*visit)(void *context, const struct proctape_kill *kill),
                                      void *context);

struct proctape_oom_task {
    size_t struct_size;
    int32_t pid;    // of the process
    bool is_thread; // old kernels list each thread, with its process's figures
    struct proctape_bytes name;
    struct proctape_optional uid;
    struct proctape_optional virtual_bytes;
    struct proctape_optional rss_bytes;
    struct proctape_optional swap_bytes;
};

// Calls `visit` for each row of the task table in one kill's `report`.
PROCTAPE_API int proctape_parse_oom_tasks(struct proctape_bytes report, uint64_t page_bytes,
                                          int (*visit)(void *context,
                                                       const struct proctape_oom_task *task),
                                          void *context);

// ftrace

// Decodes the ring-buffer pages of one kernel. Once it has its formats, threads may share it.
struct proctape_ftrace;

// `header_page` is tracefs's events/header_page. It does not tell the byte order.
PROCTAPE_API int proctape_ftrace_new(struct proctape_bytes header_page, bool big_endian,
                                     struct proctape_ftrace **out,
                                     struct proctape_parse_error *error);

// Takes NULL too.
PROCTAPE_API void proctape_ftrace_free(struct proctape_ftrace *ftrace);

// Copies an events/GROUP/NAME/format file. It replaces one with the same id.
PROCTAPE_API int proctape_ftrace_add_format(struct proctape_ftrace *ftrace,
                                            struct proctape_bytes input,
                                            struct proctape_parse_error *error);

enum proctape_field_kind {
    PROCTAPE_FIELD_UNSIGNED = 0,
    PROCTAPE_FIELD_SIGNED = 1, // `number` is an int64_t
    PROCTAPE_FIELD_TEXT = 2
};

// A field, or one element of an array of numbers. Long arrays are cut short.
struct proctape_event_field {
    struct proctape_bytes name;
    int32_t kind;     // an enum proctape_field_kind
    uint32_t element; // from 1 in an array, else 0
    struct proctape_bytes text;
    uint64_t number;
};

// An event whose format was not added has only its time, its id and its record.
struct proctape_event {
    size_t struct_size;
    bool is_loss; // no event: the kernel dropped some here
    uint32_t id;  // of its format
    int32_t tid;  // the thread that was running
    uint64_t ts_ns;
    struct proctape_bytes name;
    const struct proctape_event_field *fields; // in the format's order, but for common_*
    size_t field_count;
    struct proctape_bytes record;
    struct proctape_optional lost_events;
};

// Calls `visit` for each event in whole pages, as one CPU's trace_pipe_raw gives them. Anything but
// 0 from it stops the walk and is returned. At -EBADMSG it has had the events before the damage.
PROCTAPE_API int
proctape_ftrace_decode(const struct proctape_ftrace *ftrace, struct proctape_bytes pages,
                       int (*visit)(void *context, const struct proctape_event *event),
                       void *context, struct proctape_parse_error *error);

// Snapshots

// The recorded files as they stood at one moment, those unchanged since earlier frames included.
// A frame, and all that is taken from it, lasts until on_frame returns, or until the next call on
// its proctape_snapshot.
struct proctape_frame;

// Any callback may be NULL. Members that the library is too old to know must be zero, or it
// gives -E2BIG.
struct proctape_reader {
    size_t struct_size;
    void *context;
    // Gets each frame in order, once all of it has been read and matches its checksum.
    // Anything but 0 stops the reading.
    int (*on_frame)(void *context, const struct proctape_frame *frame);
    // Such as that a snapshot lacks its end. Messages are for people, and may be reworded.
    void (*on_warning)(void *context, const char *message);
    // Why the reading failed. It is not called when on_frame stops it.
    void (*on_error)(void *context, const char *message);
};

// Reads a snapshot, or joins its segments, given in any order. "-" is standard input.
// Gives 0 after the last frame, or what on_frame gave to stop, or a negative errno. That is
// -EBADMSG for damage, and on_frame has then had the frames before it and no others.
PROCTAPE_API int proctape_snapshot_read(const char *const *paths, size_t count,
                                        const struct proctape_reader *reader);

// The same reading, a frame at a time. One thread at a time may use it.
struct proctape_snapshot;

// The arguments are copied. `reader` may be NULL; it gets the warnings and errors of this and later
// calls, and its on_frame is not used.
PROCTAPE_API int proctape_snapshot_open(const char *const *paths, size_t count,
                                        const struct proctape_reader *reader,
                                        struct proctape_snapshot **out);

// The next frame will be the first whose start_ns is at or after this, with all the files that
// stood then. In a file, little of what lies before it is read. A pipe gives -ESPIPE for a time
// that it has passed, and stays where it is.
PROCTAPE_API int proctape_snapshot_seek(struct proctape_snapshot *snapshot, uint64_t start_ns);

// Gives 1 for a frame and 0 at the end. An error comes again until the next seek.
PROCTAPE_API int proctape_snapshot_next(struct proctape_snapshot *snapshot,
                                        const struct proctape_frame **out);

// Takes NULL too.
PROCTAPE_API void proctape_snapshot_close(struct proctape_snapshot *snapshot);

// What holds for a whole recording. Text that was not recorded is "".
struct proctape_manifest {
    size_t struct_size;
    const char *writer; // the recorder and its version
    const char *host;
    const char *boot_id;
    const char *kernel_release;
    const char *architecture;
    uint64_t ticks_per_s; // never 0
    uint64_t page_bytes;  // never 0
    struct proctape_optional cpus;
    struct proctape_optional interval_ns;
};

PROCTAPE_API int proctape_frame_get_manifest(const struct proctape_frame *frame,
                                             struct proctape_manifest *out);

struct proctape_frame_info {
    size_t struct_size;
    bool is_sample;    // false between samples: ftrace data, and files read on demand
    bool is_key;       // a sample that owes nothing to earlier frames
    uint64_t number;   // as in the snapshot's folders; it starts again when the recorder does
    uint64_t start_ns; // CLOCK_BOOTTIME
    uint64_t end_ns;
    struct proctape_optional realtime_ns; // the date at start_ns
};

PROCTAPE_API int proctape_frame_get_info(const struct proctape_frame *frame,
                                         struct proctape_frame_info *out);

// The kernel's bytes for a path such as "proc/1/status". -ENOENT if the file was not recorded,
// could not be read, or is gone. A link holds its target, and a stream of ftrace data holds what
// has come since the last key frame.
PROCTAPE_API int proctape_frame_get_file(const struct proctape_frame *frame, const char *path,
                                         struct proctape_bytes *out);

// Calls `visit` for each file whose path matches a shell pattern, in which no wildcard matches a
// slash, or for every file if that is NULL. Processes come in order of pid. Anything but 0 from
// `visit` stops the walk and is returned.
PROCTAPE_API int proctape_frame_visit_files(const struct proctape_frame *frame, const char *pattern,
                                            int (*visit)(void *context, const char *path,
                                                         struct proctape_bytes file),
                                            void *context);

#ifdef __cplusplus
}
#endif

#endif
