// Closes a frame: which processes ended, and what changed in the others.
#include "engine/process_table_private.h"

#include "engine/selection.h"

#include <stdlib.h>

static void forget_descriptors(struct process_state *state, uint64_t kinds)
{
    IDMAP_FOR_EACH (struct descriptor_state, descriptor, &state->view.descriptors)
        file_set_forget(&descriptor->files, kinds);
}

static void forget_process(struct process_state *state, uint64_t kinds)
{
    file_set_forget(&state->files, kinds);
    forget_descriptors(state, kinds);
    IDMAP_FOR_EACH (struct thread_state, thread, &state->view.threads)
        file_set_forget(&thread->files, kinds);
}

static void remove_thread(struct process_table *table, struct process_state *state,
                          struct thread_state *thread)
{
    int32_t *owner = idmap_find(&table->owners, (uint64_t)thread->view.tid);
    if (owner && *owner == state->view.key.pid)
        idmap_remove(&table->owners, owner);
    thread_state_done(thread);
    idmap_remove(&state->view.threads, thread);
    table->thread_count--;
}

static void drop_what_is_void(struct process_table *table, struct process_state *state)
{
    if (state->fd_folder_gone)
        forget_descriptors(state, BIT(FILE_FD));
    IDMAP_FOR_EACH (struct thread_state, thread, &state->view.threads)
        if (thread->files.held == 0)
            remove_thread(table, state, thread);
    IDMAP_FOR_EACH (struct descriptor_state, descriptor, &state->view.descriptors) {
        if (descriptor->files.held == 0) {
            descriptor_state_done(descriptor);
            idmap_remove(&state->view.descriptors, descriptor);
        }
    }
}

// Drops what the frame made void, and tells the sink's list if that ends the process it knows.
static int settle(struct process_table *table, struct process_state *state,
                  const struct frame *frame)
{
    if (state->ended || frame->kind == FRAME_KEY || frame->complete)
        forget_process(state, state->ended ? ALL_FILES : ~state->standing);

    struct process *view = &state->view;
    uint64_t start_ns = 0;
    bool has_start = state_start_ns(state, table->manifest, &start_ns);
    // Between key frames, a process stays who it was even if its stat cannot be read.
    bool is_key = frame->kind == FRAME_KEY;
    bool reused = start_ns != view->key.start_ns && (is_key || (has_start && view->has_start));
    if (state->reported && reused)
        forget_process(state, ALL_FILES);
    drop_what_is_void(table, state);

    if (state->reported && (state->ended || reused || !state_is_reportable(state))) {
        state->reported = false;
        int result = LIST_PUSH(&table->gone, view->key);
        if (result < 0)
            return result;
    }
    if (!state->reported || is_key) {
        view->has_start = has_start;
        view->key.start_ns = start_ns;
    }
    return 0;
}

static int update_threads(struct process_table *table, struct process_state *state, bool restate)
{
    IDMAP_FOR_EACH (struct thread_state, thread, &state->view.threads) {
        bool has_stat = file_set_has(&thread->files, FILE_THREAD_STAT);
        bool begins = restate || !thread->reported ||
                      (has_stat && thread->task.stat.start_ticks != thread->start_ticks);
        if (begins) {
            thread->reported = true;
            thread->life = ++table->lives;
            thread->start_ticks = has_stat ? thread->task.stat.start_ticks : 0;
            int32_t *owner =
                idmap_obtain(&table->owners, (uint64_t)thread->view.tid, sizeof *owner);
            if (!owner)
                return -ENOMEM;
            *owner = state->view.key.pid;
        }
        int result = state_update_thread(thread, begins);
        if (result == 0)
            result =
                time_cache_filter(&table->time_cache, table->manifest, &table->frequencies, thread);
        if (result < 0)
            return result;
    }
    return 0;
}

// Between samples the recorder also reads strangers, so that the trace has their names.
static void update_selection(const struct process_table *table, struct process_state *state,
                             const struct frame *frame)
{
    struct process *view = &state->view;
    const struct manifest *manifest = table->manifest;
    if (!view->is_new && !view->is_unselected)
        return;
    view->is_unselected = false;
    bool is_sampled = frame->kind != FRAME_EXTRA && state->files.fresh && !state->is_repeated;
    if (!manifest->selection[0] || is_sampled)
        return;
    const struct process_state *parent = idmap_find(&table->states, (uint64_t)view->ppid);
    bool has_selected_parent =
        parent && parent != state && parent->reported && !parent->view.is_unselected;
    view->is_unselected =
        !(has_selected_parent && selection_follows_forks(manifest)) &&
        !selection_names_task(manifest, view->key.pid, view->ppid, buffer_slice(&view->name),
                              buffer_slice(&view->arguments), buffer_slice(&view->cgroup));
}

static int update(struct process_table *table, struct process_state *state,
                  const struct frame *frame)
{
    bool is_key = frame->kind == FRAME_KEY;
    bool restate = is_key || !state->reported;
    state->view.is_new = !state->reported;
    state->reported = true;
    state->uses_gpu = state->gpu_closed || (state->uses_gpu && !restate);

    IDMAP_FOR_EACH (struct descriptor_state, descriptor, &state->view.descriptors) {
        bool has_path = file_set_has(&descriptor->files, FILE_FD);
        descriptor->view.changed = has_path && (restate || !descriptor->view.has_path);
        descriptor->view.has_path = has_path;
    }
    int result = state_update_identity(state, restate);
    update_selection(table, state, frame);
    if (result == 0)
        result = update_threads(table, state, restate);
    if (result == 0)
        result = state_update_counters(state, table->manifest, restate);
    state_update_mappings(state, table->manifest, restate);
    assert(table->changed.count == 0 ||
           table->changed.items[table->changed.count - 1]->key.pid < state->view.key.pid);
    return result < 0 ? result : LIST_PUSH(&table->changed, &state->view);
}

static int compare_pids(const void *left, const void *right)
{
    const struct process_state *const *a = left;
    const struct process_state *const *b = right;
    return (*a)->view.key.pid - (*b)->view.key.pid;
}

static int order_touched(struct process_table *table, const struct frame *frame)
{
    if (frame->kind == FRAME_KEY || frame->complete) {
        table->touched.count = 0;
        IDMAP_FOR_EACH (struct process_state, state, &table->states) {
            state->touched = false;
            if (process_table_touch(table, state) < 0)
                return -ENOMEM;
        }
    } else if (table->touched.count > 1) {
        qsort(table->touched.items, table->touched.count, sizeof(struct process_state *),
              compare_pids);
    }
    return 0;
}

// Leaves in `touched` only the processes that live on.
static int settle_all(struct process_table *table, const struct frame *frame)
{
    size_t kept = 0;
    int result = 0;
    for (size_t i = 0; i < table->touched.count; i++) {
        struct process_state *state = table->touched.items[i];
        if (result == 0)
            result = settle(table, state, frame);
        if (result == 0 && !state_is_reportable(state)) {
            process_state_done(state);
            idmap_remove(&table->states, state);
            continue;
        }
        table->touched.items[kept++] = state;
        IDMAP_FOR_EACH (struct thread_state, thread, &state->view.threads)
            if (result == 0)
                result = thread_times_place(thread, &table->frequencies);
    }
    table->touched.count = kept;
    return result;
}

int process_table_commit(struct process_table *table, struct frame_changes *sample)
{
    const struct frame *frame = sample->frame;
    bool is_key = frame->kind == FRAME_KEY;
    int result = order_touched(table, frame);
    if (result == 0)
        result = frequencies_commit(&table->frequencies, is_key);
    if (result == 0)
        result = settle_all(table, frame);
    if (result == 0)
        result = frequencies_fix(&table->frequencies, table->manifest->cpus, &sample->frequencies);
    for (size_t i = 0; i < table->touched.count && result == 0; i++)
        result = update(table, table->touched.items[i], frame);

    sample->gone = table->gone.items;
    sample->gone_count = table->gone.count;
    sample->changed = table->changed.items;
    sample->changed_count = table->changed.count;
    sample->processes = &table->states;
    return result;
}

void process_table_end_frame(struct process_table *table)
{
    for (size_t i = 0; i < table->touched.count; i++) {
        struct process_state *state = table->touched.items[i];
        state->touched = state->ended = state->fd_folder_gone = state->gpu_closed = false;
        state->files.fresh = state->standing = 0;
        state->is_repeated = false;
        state->view.smaps_read_ns = state->view.stuck_since_ns = 0;
        IDMAP_FOR_EACH (struct descriptor_state, descriptor, &state->view.descriptors)
            descriptor->files.fresh = 0;
        IDMAP_FOR_EACH (struct thread_state, thread, &state->view.threads) {
            thread->files.fresh = 0;
            free(thread->times.items);
            memset(&thread->times, 0, sizeof thread->times);
            thread->view.times.count = 0;
        }
    }
    table->touched.count = table->gone.count = table->changed.count = 0;
    frequencies_abort(&table->frequencies);
}
