// Reduces each file to what the state keeps of it.
#include "engine/process_state.h"

#include "engine/number_files.h"
#include "parsers/cgroup.h"
#include "parsers/cmdline.h"
#include "parsers/scalar.h"
#include "parsers/statm.h"

#include <stdlib.h>
#include <xxhash.h>

static int keep_stat(struct task_files *task, const struct task_parse *parse, struct slice name)
{
    task->stat = parse->stat;
    return buffer_assign(&task->stat_name, name);
}

static int keep_status(struct task_files *task, const struct task_parse *parse,
                       struct slice escaped_name)
{
    task->status = parse->status;
    struct buffer *name = &task->status_name;
    name->size = 0;
    if (escaped_name.size > 0) {
        int result = buffer_reserve(name, escaped_name.size);
        if (result < 0)
            return result;
        name->size = status_unescape_name(escaped_name, name->data, name->capacity);
    }
    size_t inner = parse->nspid_count > 0 ? parse->nspid_count - 1 : 0;
    return namespace_ids_assign(&task->nspid, parse->nspid + 1, inner);
}

static int take_task_file(struct task_files *task, enum file_kind kind, struct slice bytes,
                          const struct task_parse *ready, struct parse_error *error)
{
    bool is_stat = kind == FILE_STAT || kind == FILE_THREAD_STAT;
    struct parsed_bytes *parsed = is_stat ? &task->parsed_stat : &task->parsed_status;
    if (!ready && task_parse_is_repeat(bytes, *parsed))
        return 0;
    parsed->size = 0;
    struct task_parse own;
    int result = ready ? 0 : task_parse(kind, bytes, &own, error);
    if (result < 0)
        return result;
    const struct task_parse *parse = ready ? ready : &own;
    struct slice name = {bytes.data + parse->name_at, parse->name_size};
    result = is_stat ? keep_stat(task, parse, name) : keep_status(task, parse, name);
    if (result == 0)
        *parsed = parse->bytes;
    return result;
}

static int take_comm(struct task_files *task, struct slice bytes, struct parse_error *error)
{
    struct slice name;
    int result = comm_parse(bytes, &name, error);
    return result < 0 ? result : buffer_assign(&task->comm, name);
}

int state_take_text(struct process_state *state, struct buffer *shown, struct slice text)
{
    if (slice_equals(buffer_slice(shown), text))
        return 0;
    state->has_new_text = true;
    return buffer_assign(shown, text);
}

static int take_text(struct process_state *state, struct buffer *shown,
                     int (*parse)(struct slice, struct slice *, struct parse_error *),
                     struct slice bytes, struct parse_error *error)
{
    struct slice text;
    int result = parse(bytes, &text, error);
    return result < 0 ? result : state_take_text(state, shown, text);
}

static int take_statm(struct process_state *state, struct slice bytes, struct parse_error *error)
{
    struct proc_statm statm;
    int result = statm_parse(bytes, &statm, error);
    if (result == 0) {
        state->statm_size_pages = statm.size_pages;
        state->statm_resident_pages = statm.resident_pages;
    }
    return result;
}

static int take_mappings(struct smaps_files *smaps, struct slice bytes, struct parse_error *error)
{
    struct mappings *mappings = &smaps->mappings;
    mappings->list.count = 0;
    mappings->paths.size = 0;
    size_t offset = 0;
    struct smaps_mapping mapping;
    int result;
    while ((result = smaps_next(bytes, &offset, &mapping, error)) > 0) {
        if (mappings->list.count == LIMIT_MAPPINGS)
            return -E2BIG;
        if ((result = LIST_PUSH(&mappings->list, mapping)) < 0 ||
            (result = buffer_append(&mappings->paths, mapping.path)) < 0)
            return result;
    }
    // Only now have the paths stopped moving.
    size_t at = 0;
    for (size_t i = 0; i < mappings->list.count; i++) {
        struct slice *path = &mappings->list.items[i].path;
        path->data = path->size ? mappings->paths.data + at : "";
        at += path->size;
    }
    smaps->hash = XXH3_64bits(bytes.data, bytes.size);
    return result;
}

static int take_smaps(struct process_state *state, const struct manifest *manifest,
                      enum file_kind kind, struct slice bytes, struct parse_error *error)
{
    if (!state->smaps)
        state->smaps = calloc(1, sizeof *state->smaps);
    if (!state->smaps)
        return -ENOMEM;
    if (kind == FILE_SMAPS_ROLLUP)
        return smaps_total(bytes, &state->smaps->rollup, error);
    int result = smaps_total(bytes, &state->smaps->total, error);
    if (result == 0 && (manifest->foreign || manifest->maps[0]))
        result = take_mappings(state->smaps, bytes, error);
    return result;
}

static int take_numbers(struct process_state *state, enum file_kind kind, struct slice bytes,
                        struct parse_error *error)
{
    const struct number_file *file = number_file_find(kind);
    if (!file)
        return 0;
    if (!state->numbers)
        state->numbers = calloc(1, sizeof *state->numbers);
    return state->numbers ? number_file_take(file, bytes, state->numbers, error) : -ENOMEM;
}

static int reduce_process_file(struct process_state *state, const struct manifest *manifest,
                               enum file_kind kind, struct slice bytes, struct parse_error *error)
{
    switch (kind) {
    case FILE_STATM:
        return take_statm(state, bytes, error);
    case FILE_CMDLINE:
        return take_text(state, &state->view.arguments, cmdline_parse, bytes, error);
    case FILE_COMM:
        return take_comm(&state->task, bytes, error);
    case FILE_CGROUP:
        return take_text(state, &state->view.cgroup, cgroup_parse, bytes, error);
    case FILE_EXE:
        return state_take_text(state, &state->view.exe, bytes);
    case FILE_OOM_SCORE_ADJ:
        return oom_score_adj_parse(bytes, &state->oom_score_adj, error);
    case FILE_OOM_SCORE:
        return oom_score_parse(bytes, &state->oom_score, error);
    case FILE_PROCESS_FIGURES:
        return state_take_figures(state, bytes, error);
    case FILE_SMAPS_ROLLUP:
    case FILE_SMAPS:
        return take_smaps(state, manifest, kind, bytes, error);
    default:
        return take_numbers(state, kind, bytes, error);
    }
}

int state_take_process_file(struct process_state *state, const struct manifest *manifest,
                            enum file_kind kind, struct slice bytes, const struct task_parse *ready,
                            struct parse_error *error)
{
    int result = task_parse_has_kind(kind)
                     ? take_task_file(&state->task, kind, bytes, ready, error)
                     : reduce_process_file(state, manifest, kind, bytes, error);
    file_set_arrive(&state->files, kind, result == 0 && bytes.size > 0);
    return result;
}

// The main thread's file may come under two paths. In either order both are checked, and the
// thread's own counts.
static int take_times(struct thread_state *thread, enum file_kind kind, struct slice bytes,
                      struct parse_error *error)
{
    bool counts = kind == FILE_THREAD_TIME_IN_STATE ||
                  !(thread->files.fresh & BIT(FILE_THREAD_TIME_IN_STATE));
    struct time_in_state_position position = {0};
    struct time_in_state_entry entry;
    size_t lines = 0;
    int result;
    if (counts)
        thread->times.count = 0;
    while ((result = time_in_state_next(bytes, &position, &entry, error)) > 0) {
        if (++lines > LIMIT_FREQUENCIES)
            return -E2BIG;
        if (counts && (result = LIST_PUSH(&thread->times, entry)) < 0)
            return result;
    }
    if (counts && result < 0)
        thread->times.count = 0;
    return result;
}

int state_take_thread_file(struct thread_state *thread, enum file_kind kind, struct slice bytes,
                           const struct task_parse *ready, struct parse_error *error)
{
    int result;
    if (task_parse_has_kind(kind))
        result = take_task_file(&thread->task, kind, bytes, ready, error);
    else if (kind == FILE_THREAD_COMM)
        result = take_comm(&thread->task, bytes, error);
    else
        result = take_times(thread, kind, bytes, error);
    file_set_arrive(&thread->files, kind, result == 0 && bytes.size > 0);
    return result;
}

int state_take_descriptor_file(struct descriptor_state *descriptor, enum file_kind kind,
                               struct slice bytes, struct parse_error *error)
{
    int result = 0;
    if (kind == FILE_FDINFO) {
        result = fdinfo_parse(bytes, &descriptor->gpu, error);
        if (result == 0)
            descriptor->device_hash =
                XXH3_64bits(descriptor->gpu.device.data, descriptor->gpu.device.size);
    } else if (kind == FILE_FD_SIZE) {
        result = open_file_parse(bytes, &descriptor->size, error);
    } else if (!slice_equals(bytes, buffer_slice(&descriptor->view.path))) {
        descriptor->view.has_path = false; // so that it is reported anew
        result = buffer_assign(&descriptor->view.path, bytes);
    }
    file_set_arrive(&descriptor->files, kind, result == 0 && bytes.size > 0);
    return result;
}

static void task_files_done(struct task_files *task)
{
    buffer_done(&task->stat_name);
    buffer_done(&task->status_name);
    buffer_done(&task->comm);
    free(task->nspid.ids);
}

void thread_state_done(void *value)
{
    struct thread_state *thread = value;
    task_files_done(&thread->task);
    buffer_done(&thread->view.name);
    free(thread->view.nstid.ids);
    free(thread->view.times.items);
    free(thread->times.items);
}

void descriptor_state_done(void *value)
{
    struct descriptor_state *descriptor = value;
    buffer_done(&descriptor->view.path);
}

void process_state_done(void *value)
{
    struct process_state *state = value;
    task_files_done(&state->task);
    free(state->numbers);
    if (state->smaps) {
        free(state->smaps->mappings.list.items);
        buffer_done(&state->smaps->mappings.paths);
        free(state->smaps);
    }
    buffer_done(&state->view.name);
    buffer_done(&state->view.arguments);
    buffer_done(&state->view.exe);
    buffer_done(&state->view.cgroup);
    free(state->view.nspid.ids);
    idmap_clear(&state->view.threads, thread_state_done);
    idmap_clear(&state->view.descriptors, descriptor_state_done);
}
