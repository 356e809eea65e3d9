// What the engine keeps of a process: its files, each reduced on arrival, behind the view that
// sinks get. The view is worked out at commit, so the order of files never matters.
#pragma once

#include "engine/file_set.h"
#include "engine/process.h"
#include "engine/task_parse.h"
#include "frame/frame.h"
#include "parsers/fdinfo.h"
#include "parsers/measured.h"
#include "parsers/time_in_state.h"

// The files that a process and a thread have alike.
struct task_files {
    struct stat_figures stat;
    struct status_figures status;
    struct parsed_bytes parsed_stat;
    struct parsed_bytes parsed_status;
    struct buffer stat_name;
    struct buffer status_name;
    struct buffer comm;
    struct namespace_ids nspid;
};

struct thread_state {
    struct thread view;
    struct file_set files;
    struct task_files task;
    bool reported;
    uint64_t start_ticks;
    uint64_t life;                          // tells this thread from others that had its tid
    LIST(struct time_in_state_entry) times; // of the open frame only
};

struct descriptor_state {
    struct descriptor view;
    struct file_set files;
    struct proc_fdinfo gpu; // its slice is void
    uint64_t device_hash;
    struct open_file size;
};

struct smaps_files {
    struct smaps_usage rollup;
    struct smaps_usage total;
    struct mappings mappings;
    uint64_t hash;
    uint64_t reported_hash;
};

struct process_state {
    struct process view;
    struct file_set files;
    struct task_files task;
    uint64_t statm_size_pages;
    uint64_t statm_resident_pages;
    int64_t oom_score_adj;
    int64_t oom_score;
    uint64_t fd_entries;
    struct metric_values *numbers; // from number files; NULL until one arrives
    struct smaps_files *smaps;     // NULL until one arrives

    // What the open frame did.
    uint64_t standing; // kinds of file that could not be read, and whose old bytes stand
    bool touched;
    bool ended; // the pid's earlier process is gone
    bool fd_folder_gone;
    bool gpu_closed;
    bool has_new_text; // the view's arguments, exe or cgroup, which are kept nowhere else

    bool reported;    // sinks know of it
    bool is_repeated; // this frame opens a window, with files that no sample had read
    bool uses_gpu;    // since the last key frame
    uint64_t program_mark;
};

// state_files.c. Each gives -EINVAL with `error` for a malformed file, and -E2BIG past a limit.
// `ready` is the parse of `bytes`, or NULL.
MUST_CHECK int state_take_process_file(struct process_state *state, const struct manifest *manifest,
                                       enum file_kind kind, struct slice bytes,
                                       const struct task_parse *ready, struct parse_error *error);
MUST_CHECK int state_take_thread_file(struct thread_state *thread, enum file_kind kind,
                                      struct slice bytes, const struct task_parse *ready,
                                      struct parse_error *error);
MUST_CHECK int state_take_descriptor_file(struct descriptor_state *descriptor, enum file_kind kind,
                                          struct slice bytes, struct parse_error *error);
void thread_state_done(void *value);
void descriptor_state_done(void *value);
void process_state_done(void *value);
MUST_CHECK int state_take_text(struct process_state *state, struct buffer *shown,
                               struct slice text);

// state_figures.c
MUST_CHECK int state_take_figures(struct process_state *state, struct slice bytes,
                                  struct parse_error *error);

// state_identity.c. With `restate`, everything counts as changed.
MUST_CHECK int namespace_ids_assign(struct namespace_ids *to, const int32_t *ids, size_t count);
bool state_is_reportable(const struct process_state *state);
bool state_start_ns(const struct process_state *state, const struct manifest *manifest,
                    uint64_t *start_ns);
MUST_CHECK int state_update_identity(struct process_state *state, bool restate);
MUST_CHECK int state_update_thread(struct thread_state *thread, bool restate);
void state_update_mappings(struct process_state *state, const struct manifest *manifest,
                           bool restate);

// state_metrics.c
bool status_has(const struct status_figures *status, enum status_field field);
MUST_CHECK int state_update_counters(struct process_state *state, const struct manifest *manifest,
                                     bool restate);
