// What ftrace data says about tasks in passing: the columns of a text trace, the saved_* files and
// the names in events. It stands in for /proc where that has nothing.
#pragma once

#include "engine/ftrace/batch.h"
#include "engine/ftrace/task_name.h"
#include "engine/process_lookup.h"
#include "parsers/ftrace/text_header.h"

struct task_names_entry {
    int32_t tgid; // 0 if unknown
    bool has_name;
    bool name_is_listed; // by a column or a file, which an event's name does not replace
    bool is_saved;
    bool born_in_trace;
    bool needs_process; // it has counters, which Perfetto shows only on a process
    bool is_announced;
    bool is_mentioned; // in this frame, first at mentioned_ns
    uint64_t mentioned_ns;
    struct task_name name;
};

// Starts zeroed.
struct task_names {
    struct idmap entries; // by tid
    size_t saved_count;
    LIST(int32_t) mentioned;
    LIST(struct ftrace_task) announcements;
};

// Leaves it empty.
void task_names_clear(struct task_names *task_names);

MUST_CHECK int task_names_add_saved_cmdlines(struct task_names *task_names, struct slice file);
MUST_CHECK int task_names_add_saved_tgids(struct task_names *task_names, struct slice file);
MUST_CHECK int task_names_add_header(struct task_names *task_names,
                                     const struct text_header *header);
MUST_CHECK int task_names_add_event(struct task_names *task_names, const struct event *event);

// Sets `announcements` to the tasks of this frame that Perfetto would otherwise lack. They last
// until the next frame begins.
MUST_CHECK int task_names_announce(struct task_names *task_names,
                                   const struct process_table *processes);

// Forgets tasks if there are too many, so that a trace of any length takes bounded memory.
void task_names_begin_frame(struct task_names *task_names);

static inline const struct task_names_entry *task_names_find(const struct task_names *task_names,
                                                             int32_t tid)
{
    return idmap_find(&task_names->entries, (uint64_t)tid);
}
