#include "engine/process_table_private.h"

#include "base/prefetch.h"
#include "engine/notes.h"

#include <stdlib.h>

struct process_table *process_table_new(const struct manifest *manifest, struct failure *failure)
{
    struct process_table *table = calloc(1, sizeof *table);
    if (table)
        *table = (struct process_table){.manifest = manifest, .failure = failure};
    return table;
}

void process_table_free(struct process_table *table)
{
    if (!table)
        return;
    idmap_clear(&table->states, process_state_done);
    idmap_clear(&table->owners, NULL);
    frequencies_done(&table->frequencies);
    time_cache_done(&table->time_cache);
    free(table->touched.items);
    free(table->gone.items);
    free(table->changed.items);
    free(table);
}

const struct process *process_table_owner(const struct process_table *table, int32_t tid)
{
    const struct process_state *state = idmap_find(&table->states, (uint64_t)tid);
    const int32_t *pid = state ? NULL : idmap_find(&table->owners, (uint64_t)tid);
    if (pid)
        state = idmap_find(&table->states, (uint64_t)*pid);
    return state && state->reported ? &state->view : NULL;
}

static int past_limit(struct process_table *table, const char *what, int limit)
{
    return failure_set(table->failure, -E2BIG, "more than %d %s, which is the limit", limit, what);
}

int process_table_touch(struct process_table *table, struct process_state *state)
{
    if (state->touched)
        return 0;
    prefetch(state, sizeof *state);
    int result = LIST_PUSH(&table->touched, state);
    state->touched = result == 0;
    return result;
}

static int obtain_state(struct process_table *table, int32_t pid, struct process_state **out)
{
    // A process's files mostly come together, and a key frame's processes in order.
    struct process_state *state =
        table->touched.count > 0 ? table->touched.items[table->touched.count - 1] : NULL;
    if (state && state->view.key.pid < pid)
        state = idmap_next(state);
    if (!state || state->view.key.pid != pid)
        state = idmap_obtain(&table->states, (uint64_t)pid, sizeof *state);
    if (!state)
        return -ENOMEM;
    state->view.key.pid = pid;
    *out = state;
    if (table->states.count > LIMIT_PROCESSES)
        return past_limit(table, "processes", LIMIT_PROCESSES);
    return process_table_touch(table, state);
}

static int take_thread_file(struct process_table *table, struct process_state *state, int32_t tid,
                            enum file_kind kind, struct slice bytes, const struct task_parse *ready,
                            struct parse_error *error)
{
    struct idmap *threads = &state->view.threads;
    size_t before = threads->count;
    struct thread_state *thread = idmap_obtain(threads, (uint64_t)tid, sizeof *thread);
    if (!thread)
        return -ENOMEM;
    thread->view.tid = tid;
    table->thread_count += threads->count - before;
    if (table->thread_count > LIMIT_THREADS)
        return past_limit(table, "threads", LIMIT_THREADS);
    int result = state_take_thread_file(thread, kind, bytes, ready, error);
    return result == -E2BIG ? past_limit(table, "frequencies", LIMIT_FREQUENCIES) : result;
}

static int take_descriptor_file(struct process_table *table, struct process_state *state,
                                const struct file_id *id, struct slice bytes,
                                struct parse_error *error)
{
    struct idmap *descriptors = &state->view.descriptors;
    struct descriptor_state *descriptor =
        idmap_obtain(descriptors, (uint64_t)id->number, sizeof *descriptor);
    if (!descriptor)
        return -ENOMEM;
    descriptor->view.fd = id->number;
    if (descriptors->count > LIMIT_DESCRIPTORS)
        return past_limit(table, "descriptors in one process", LIMIT_DESCRIPTORS);
    return state_take_descriptor_file(descriptor, id->kind, bytes, error);
}

int process_table_file(struct process_table *table, const struct file_id *id, struct slice bytes,
                       const struct task_parse *ready, struct parse_error *error)
{
    enum file_scope scope = file_kinds[id->kind].scope;
    if (scope == SCOPE_CPUFREQ) {
        int result = frequencies_file(&table->frequencies, id, bytes, error);
        return result == -E2BIG ? past_limit(table, "CPUs", LIMIT_CPUS) : result;
    }
    struct process_state *state;
    int result = obtain_state(table, id->pid, &state);
    if (result < 0)
        return result;
    if (id->kind == FILE_TIME_IN_STATE)
        return take_thread_file(table, state, id->pid, id->kind, bytes, ready, error);
    if (scope == SCOPE_THREAD)
        return take_thread_file(table, state, id->number, id->kind, bytes, ready, error);
    if (scope == SCOPE_DESCRIPTOR)
        return take_descriptor_file(table, state, id, bytes, error);
    result = state_take_process_file(state, table->manifest, id->kind, bytes, ready, error);
    return result == -E2BIG ? past_limit(table, "mappings in one process", LIMIT_MAPPINGS) : result;
}

static void forget_path(struct process_state *state, const struct file_id *id)
{
    enum file_scope scope = file_kinds[id->kind].scope;
    if (id->kind == FILE_PROCESS) {
        state->ended = true;
    } else if (scope == SCOPE_PROCESS) {
        file_set_forget(&state->files, BIT(id->kind));
        state->fd_folder_gone |= id->kind == FILE_FD_FOLDER;
    } else if (scope == SCOPE_THREAD) {
        struct thread_state *thread = idmap_find(&state->view.threads, (uint64_t)id->number);
        if (thread)
            file_set_forget(&thread->files, id->kind == FILE_THREAD ? ALL_FILES : BIT(id->kind));
        if (thread && id->kind == FILE_THREAD)
            thread->reported = false;
    } else {
        struct descriptor_state *descriptor =
            idmap_find(&state->view.descriptors, (uint64_t)id->number);
        if (descriptor)
            file_set_forget(&descriptor->files, BIT(id->kind));
        state->gpu_closed |= id->kind == FILE_FDINFO;
    }
}

void process_table_end_all(struct process_table *table)
{
    IDMAP_FOR_EACH (struct process_state, state, &table->states)
        state->ended = true;
}

int process_table_note(struct process_table *table, const struct frame_note *note)
{
    struct process_state *state = idmap_find(&table->states, (uint64_t)note->id.pid);
    if (!state)
        return 0;
    if (note->kind == NOTE_STUCK)
        state->view.stuck_since_ns = MAX(note->value, 1);
    if (note_keeps_file(note, table->manifest)) {
        // A recorder that cannot read these does not try the others.
        enum file_kind kind = note->id.kind;
        bool is_first = kind == FILE_PROCESS || kind == FILE_STAT || kind == FILE_STATUS;
        state->standing |= is_first ? ALL_FILES : file_kind_bit(kind);
    } else if (note->kind == NOTE_GONE || note->kind == NOTE_ERROR) {
        forget_path(state, &note->id);
    } else if (note->kind == NOTE_READ_AT && note->id.kind == FILE_PROCESS) {
        state->is_repeated = true;
    } else if (note->kind == NOTE_READ_AT) {
        state->view.smaps_read_ns = note->value;
    } else if (note->id.kind == FILE_FD_FOLDER) {
        state->fd_entries = note->value;
        file_set_arrive(&state->files, FILE_FD_FOLDER, true);
    }
    return process_table_touch(table, state);
}
