#include "sampler/sources/recorded.h"

#include "base/input_limits.h"
#include "base/io.h"
#include "base/name_match.h"
#include "parsers/cgroup.h"
#include "parsers/cgroup_memory.h"
#include "parsers/stat.h"

#include <stdio.h>

#define SAMPLES_REMEMBERED 2
#define MOST_ANCESTORS 64

bool recorded_is_everything(const struct recorded *recorded)
{
    const struct selection *selection = recorded->selection;
    return selection->pid_count + selection->name_count + selection->cgroup_count == 0 &&
           !selection->own_descendants;
}

static void process_done(void *process)
{
    buffer_done(&((struct recorded_process *)process)->cgroup);
}

void recorded_done(struct recorded *recorded)
{
    idmap_clear(&recorded->processes, process_done);
}

static struct recorded_process *obtain(struct recorded *recorded, int32_t pid,
                                       struct source_frame *frame)
{
    struct recorded_process *process =
        idmap_obtain(&recorded->processes, (uint64_t)pid, sizeof *process);
    source_frame_fail(frame, process ? 0 : -ENOMEM);
    return process;
}

void recorded_see_file(struct recorded *recorded, const struct file_id *id, struct slice bytes,
                       struct source_frame *frame)
{
    if (id->kind != FILE_STAT && id->kind != FILE_STATUS && id->kind != FILE_CGROUP)
        return;
    struct recorded_process *process = obtain(recorded, id->pid, frame);
    struct slice path;
    struct parse_error error;
    if (!process)
        return;
    process->seen_in = frame->serial;
    if (!process->is_selected)
        process->left_in = 0;
    if (id->kind == FILE_CGROUP && cgroup_parse(bytes, &path, &error) == 0)
        source_frame_fail(frame, buffer_assign(&process->cgroup, path));
}

void recorded_see_sample(struct recorded *recorded, const struct frame *sample, uint64_t serial)
{
    recorded->samples++;
    for (size_t i = 0; i < sample->note_count; i++) {
        const struct frame_note *note = &sample->notes[i];
        struct recorded_process *process =
            note->kind == NOTE_GONE && note->id.kind == FILE_PROCESS
                ? idmap_find(&recorded->processes, (uint64_t)note->id.pid)
                : NULL;
        if (process)
            process->left_in = recorded->samples;
    }
    IDMAP_FOR_EACH (struct recorded_process, process, &recorded->processes) {
        if (process->seen_in == serial) {
            process->is_selected = true;
            process->left_in = 0;
        } else if (sample->kind == FRAME_KEY && process->left_in == 0) {
            process->left_in = recorded->samples;
        }
        // One that only an event mentioned may yet be selected, and its cgroup is not sent again.
        if (process->left_in != 0 && recorded->samples >= process->left_in + SAMPLES_REMEMBERED) {
            process_done(process);
            idmap_remove(&recorded->processes, process);
        }
    }
}

// The log numbers processes as the first namespace does. A plain folder is taken at its word.
static bool shares_pids_with_log(const struct recorded *recorded)
{
    return !recorded->root->live || recorded->root->first_namespace;
}

static bool has_pid(const struct recorded *recorded, int32_t pid)
{
    const struct recorded_process *process = idmap_find(&recorded->processes, (uint64_t)pid);
    return process && process->is_selected && shares_pids_with_log(recorded);
}

static int32_t read_parent(const struct recorded *recorded, int32_t pid, struct buffer *bytes)
{
    char path[32];
    snprintf(path, sizeof path, "%d/stat", pid);
    struct proc_stat stat;
    struct parse_error error;
    return file_read_at(recorded->root->fd, path, LIMIT_SMALL_FILE_BYTES, bytes) == 0 &&
                   stat_parse(buffer_slice(bytes), &stat, &error) == 0
               ? (int32_t)stat.ppid
               : 0;
}

void recorded_look_up(struct recorded *recorded, int32_t pid, struct source_frame *frame)
{
    if (!recorded->selection->own_descendants || !shares_pids_with_log(recorded) ||
        has_pid(recorded, pid))
        return;
    int32_t ancestor = pid;
    for (int i = 0; i < MOST_ANCESTORS && ancestor > 0; i++) {
        ancestor = read_parent(recorded, ancestor, &frame->bytes);
        if (ancestor > 0 && ancestor == recorded->root->self_pid) {
            struct recorded_process *process = obtain(recorded, pid, frame);
            if (process) {
                process->is_selected = true;
                process->left_in = recorded->samples + 1;
            }
            return;
        }
    }
}

bool recorded_has(const struct recorded *recorded, int32_t pid, struct slice name,
                  struct slice cgroup)
{
    const struct selection *selection = recorded->selection;
    struct slice rest;
    for (size_t i = 0; i < selection->name_count && name.size > 0; i++)
        if (name_matches(selection->names[i], name, SLICE("")))
            return true;
    for (size_t i = 0; i < selection->cgroup_count && cgroup.size > 0; i++) {
        struct slice top = slice_of(selection->cgroups[i]);
        // A user may leave the first slash out.
        struct slice path = cgroup;
        if (!slice_starts_with(top, SLICE("/")))
            path = (struct slice){cgroup.data + 1, cgroup.size - 1};
        if (cgroup_path_is_within(path, top, &rest))
            return true;
    }
    return has_pid(recorded, pid);
}
