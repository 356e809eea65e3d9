// What ftrace data says about tasks in passing: the columns of a text trace, the saved_* files and
// the names in events. It stands in for /proc where that has nothing.
#pragma once

#include "engine/ftrace/batch.h"
#include "engine/ftrace/task_name.h"
#include "engine/process_lookup.h"
#include "parsers/ftrace/text_header.h"

struct directory_entry {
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
struct directory {
    struct idmap entries; // by tid
    size_t saved_count;
    LIST(int32_t) mentioned;
    LIST(struct ftrace_task) announcements;
};

// Leaves it empty.
void directory_clear(struct directory *directory);

MUST_CHECK int directory_add_saved_cmdlines(struct directory *directory, struct slice file);
MUST_CHECK int directory_add_saved_tgids(struct directory *directory, struct slice file);
MUST_CHECK int directory_add_header(struct directory *directory, const struct text_header *header);
MUST_CHECK int directory_add_event(struct directory *directory, const struct event *event);

// Sets `announcements` to the tasks of this frame that Perfetto would otherwise lack. They last
// until the next frame begins.
MUST_CHECK int directory_announce(struct directory *directory,
                                  const struct process_table *processes);

// Forgets tasks if there are too many, so that a trace of any length takes bounded memory.
void directory_begin_frame(struct directory *directory);

static inline const struct directory_entry *directory_find(const struct directory *directory,
                                                           int32_t tid)
{
    return idmap_find(&directory->entries, (uint64_t)tid);
}
