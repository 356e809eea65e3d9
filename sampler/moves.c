// A sleeper can be moved to another cgroup without a sign in the gate. Told where some process has
// arrived, this finds which, so that not everybody's cgroup file need be read again.
#include "sampler/scan.h"

#include "parsers/cursor.h"

#define MOST_LISTS 16 // between two samples; more would cost as much as reading everybody's
#define MOST_PROBES 8 // for a process that has not moved

bool moves_want_members(const struct scan *scan)
{
    return scan->root.own_namespace && !scan->moves.are_anybodys && scan->moves.lists < MOST_LISTS;
}

static bool has_stayed(struct scan *scan, struct task *task)
{
    return scan_read(scan, file_of(task, FILE_CGROUP), task->stand_in, NULL, &scan->bytes) == 0 &&
           fingerprint_of(buffer_slice(&scan->bytes)) == *sent_as(scan, task, FILE_CGROUP);
}

// Whoever was last sent with the same file as a member that has stayed, was here already.
void moves_see_members(struct scan *scan, struct slice pids)
{
    fingerprint of_resident = 0;
    unsigned probes = 0;
    scan->moves.lists++;
    struct cursor text = cursor_of(pids);
    for (uint64_t pid; cursor_unsigned(&text, INT32_MAX, &pid) && cursor_char(&text, '\n');) {
        struct task *task = idmap_find(&scan->tasks, pid);
        if (!task || !task->sent)
            continue;
        fingerprint sent = *sent_as(scan, task, FILE_CGROUP);
        if (of_resident == 0 && probes++ < MOST_PROBES && has_stayed(scan, task))
            of_resident = sent;
        task->may_have_moved |= of_resident == 0 || sent != of_resident;
    }
    scan_leave_process(scan);
}

void moves_take(struct scan *scan)
{
    struct moves moves = scan->moves;
    scan->moves = (struct moves){0};
    if (!moves.are_anybodys && moves.lists == 0)
        return;
    IDMAP_FOR_EACH (struct task, task, &scan->tasks) {
        bool is_due = moves.are_anybodys || task->may_have_moved;
        task->may_have_moved = false;
        if (!is_due || !task->sent || (task->examined_in == scan->serial && task->was_identified))
            continue;
        struct file_id id = file_of(task, FILE_CGROUP);
        int result = scan_read(scan, id, task->stand_in, NULL, &scan->bytes);
        if (result == 0)
            scan_offer(scan, id, 0, buffer_slice(&scan->bytes), sent_as(scan, task, FILE_CGROUP));
        else if (is_shortage(result))
            task_mark_incomplete(task);
    }
}
