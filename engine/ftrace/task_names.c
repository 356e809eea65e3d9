#include "engine/ftrace/task_names.h"

#include "parsers/ftrace/saved.h"

#include <stdlib.h>

void task_names_clear(struct task_names *task_names)
{
    idmap_clear(&task_names->entries, NULL);
    free(task_names->mentioned.items);
    free(task_names->announcements.items);
    *task_names = (struct task_names){0};
}

static struct task_names_entry *obtain(struct task_names *task_names, int32_t tid)
{
    return idmap_obtain(&task_names->entries, (uint64_t)tid, sizeof(struct task_names_entry));
}

static struct task_names_entry *obtain_saved(struct task_names *task_names, int32_t tid)
{
    struct task_names_entry *entry = obtain(task_names, tid);
    if (entry && !entry->is_saved) {
        entry->is_saved = true;
        task_names->saved_count++;
    }
    return entry;
}

static struct task_names_entry *mention(struct task_names *task_names, int32_t tid, uint64_t ts_ns)
{
    struct task_names_entry *entry = obtain(task_names, tid);
    if (!entry || (!entry->is_mentioned && LIST_PUSH(&task_names->mentioned, tid) < 0))
        return NULL;
    entry->mentioned_ns = entry->is_mentioned ? MIN(entry->mentioned_ns, ts_ns) : ts_ns;
    entry->is_mentioned = true;
    return entry;
}

static void set_name(struct task_names_entry *entry, struct slice text, bool is_listed)
{
    if (entry->name_is_listed && !is_listed)
        return;
    struct task_name name = task_name_of(text);
    if (!entry->has_name || !slice_equals(task_name_slice(&name), task_name_slice(&entry->name)))
        entry->is_announced = false;
    entry->name = name;
    entry->has_name = true;
    entry->name_is_listed = is_listed;
}

static void set_tgid(struct task_names_entry *entry, int32_t tgid)
{
    if (tgid != 0 && tgid != entry->tgid) {
        entry->tgid = tgid;
        entry->is_announced = false;
    }
}

int task_names_add_saved_cmdlines(struct task_names *task_names, struct slice file)
{
    struct cursor text = cursor_text(file, 0);
    struct slice name;
    for (int32_t tid; saved_cmdlines_next(&text, &tid, &name);) {
        struct task_names_entry *entry = obtain_saved(task_names, tid);
        if (!entry)
            return -ENOMEM;
        set_name(entry, name, true);
    }
    return 0;
}

int task_names_add_saved_tgids(struct task_names *task_names, struct slice file)
{
    struct cursor text = cursor_text(file, 0);
    for (int32_t tid, tgid; saved_tgids_next(&text, &tid, &tgid);) {
        struct task_names_entry *entry = obtain_saved(task_names, tid);
        if (!entry)
            return -ENOMEM;
        set_tgid(entry, tgid);
    }
    return 0;
}

int task_names_add_header(struct task_names *task_names, const struct text_header *header)
{
    struct task_names_entry *entry = obtain(task_names, header->tid);
    if (!entry)
        return -ENOMEM;
    if (header->has_name)
        set_name(entry, header->name, true);
    set_tgid(entry, header->tgid);
    return 0;
}

static int add_named_task(struct task_names *task_names, const struct event *event,
                          struct slice tid_field, struct slice name_field)
{
    const struct event_value *name = event_find(event, name_field);
    int64_t tid = name ? event_number(event, tid_field) : 0;
    if (tid <= 0 || tid > INT32_MAX)
        return 0;
    struct task_names_entry *entry = mention(task_names, (int32_t)tid, event->ts_ns);
    if (!entry)
        return -ENOMEM;
    set_name(entry, name->text, false);
    entry->born_in_trace |= event->role == ROLE_NEW_TASK;
    entry->needs_process |= event->role == ROLE_OOM_SCORE_ADJ;
    return 0;
}

// "B|PID|name" from the thread whose tid is PID.
static bool is_main_threads_marker(const struct event *event)
{
    struct cursor text = cursor_of(event_text(event, SLICE("buf")));
    uint64_t pid;
    return cursor_literal(&text, SLICE("B|")) && cursor_unsigned(&text, INT32_MAX, &pid) &&
           pid == (uint64_t)event->tid;
}

int task_names_add_event(struct task_names *task_names, const struct event *event)
{
    struct task_names_entry *running = mention(task_names, event->tid, event->ts_ns);
    if (!running || (running->tgid && running->tgid != event->tid &&
                     !mention(task_names, running->tgid, event->ts_ns)))
        return -ENOMEM;
    running->needs_process |= event->role == ROLE_MM_EVENT ||
                              (event->role == ROLE_MARKER && is_main_threads_marker(event)) ||
                              (event->role == ROLE_RSS_STAT && !event_is_for_other_mm(event));

    // To Perfetto, a task that is mentioned as late as its end is a new one.
    if (!event->type || event->role == ROLE_FREE)
        return 0;
    int result = add_named_task(task_names, event, SLICE("pid"),
                                event->role == ROLE_RENAME ? SLICE("newcomm") : SLICE("comm"));
    return result < 0 ? result
                      : add_named_task(task_names, event, SLICE("next_pid"), SLICE("next_comm"));
}

// Perfetto follows a task that is born in the trace by itself.
int task_names_announce(struct task_names *task_names, const struct process_table *processes)
{
    for (size_t i = 0; i < task_names->mentioned.count; i++) {
        int32_t tid = task_names->mentioned.items[i];
        struct task_names_entry *entry = idmap_find(&task_names->entries, (uint64_t)tid);
        if (tid == 0 || entry->is_announced || entry->born_in_trace ||
            (!entry->tgid && !entry->needs_process) || process_table_owner(processes, tid))
            continue;
        struct ftrace_task task = {entry->mentioned_ns, tid, entry->tgid ? entry->tgid : tid,
                                   entry->has_name, task_name_slice(&entry->name)};
        int result = LIST_PUSH(&task_names->announcements, task);
        if (result < 0)
            return result;
        entry->is_announced = true;
    }
    return 0;
}

void task_names_begin_frame(struct task_names *task_names)
{
    for (size_t i = 0; i < task_names->mentioned.count; i++) {
        struct task_names_entry *entry =
            idmap_find(&task_names->entries, (uint64_t)task_names->mentioned.items[i]);
        entry->is_mentioned = false;
    }
    task_names->mentioned.count = 0;
    task_names->announcements.count = 0;

    size_t unsaved = task_names->entries.count - task_names->saved_count;
    if (unsaved <= MAX(task_names->saved_count, LIMIT_TRACKED_TASKS))
        return;
    IDMAP_FOR_EACH (struct task_names_entry, entry, &task_names->entries)
        if (!entry->is_saved)
            idmap_remove(&task_names->entries, entry);
}
