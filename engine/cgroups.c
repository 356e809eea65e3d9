#include "engine/cgroups.h"

#include "base/input_limits.h"
#include "engine/cgroup_figures.h"
#include "engine/notes.h"
#include "parsers/cgroup_memory.h"

#include <stdlib.h>

struct cgroup_state {
    struct cgroup view;
    struct cgroup_figures figures;
    struct buffer new_path; // only within a frame, where it differs from the view's
    bool reported;
    bool touched;
    bool ended;
    int64_t oomd_ooms; // as last committed
    bool was_killed_by_oomd;
};

static void state_done(void *value)
{
    struct cgroup_state *state = value;
    buffer_done(&state->view.path);
    buffer_done(&state->new_path);
}

static void retired_done(void *cgroup)
{
    buffer_done(&((struct cgroup *)cgroup)->path);
}

void cgroups_done(struct cgroups *cgroups)
{
    idmap_clear(&cgroups->states, state_done);
    idmap_clear(&cgroups->retired, retired_done);
    free(cgroups->gone.items);
    free(cgroups->changed.items);
    free(cgroups->all.items);
}

static int take_path(struct cgroup_state *state, struct slice bytes, struct parse_error *error)
{
    struct slice path;
    int result = cgroup_path_parse(bytes, &path, error);
    if (result == 0 && !slice_equals(path, buffer_slice(&state->view.path)))
        result = buffer_assign(&state->new_path, path);
    file_set_arrive(&state->figures.files, FILE_CGROUP_PATH, result == 0);
    return result;
}

int cgroups_file(struct cgroups *cgroups, const struct file_id *id, struct slice bytes,
                 struct failure *failure, struct parse_error *error)
{
    struct cgroup_state *state =
        idmap_obtain(&cgroups->states, (uint64_t)id->number, sizeof *state);
    if (!state)
        return -ENOMEM;
    state->view.id = (uint32_t)id->number;
    state->touched = cgroups->is_touched = true;
    // A frame may bring a whole new set before it says that the old one is gone.
    if (cgroups->states.count > 2 * (size_t)LIMIT_CGROUPS)
        return failure_set(failure, -E2BIG, "more than %d cgroups, which is the limit",
                           LIMIT_CGROUPS);
    return id->kind == FILE_CGROUP_PATH
               ? take_path(state, bytes, error)
               : cgroup_figures_take(&state->figures, id->kind, bytes, error);
}

void cgroups_note(struct cgroups *cgroups, const struct frame_note *note,
                  const struct manifest *manifest)
{
    struct cgroup_state *state = idmap_find(&cgroups->states, (uint64_t)note->id.number);
    if (!state)
        return;
    state->touched = cgroups->is_touched = true;
    if (note->kind == NOTE_CREATED)
        state->view.is_newborn = true;
    else if (note->kind == NOTE_GONE && note->id.kind == FILE_CGROUP_FOLDER)
        state->ended = true;
    else
        file_set_take_note(&state->figures.files, note, manifest);
}

// Sinks see it once more, as it last was.
static int retire(struct cgroups *cgroups, struct cgroup_state *state)
{
    struct cgroup *last = idmap_obtain(&cgroups->retired, state->view.id, sizeof *last);
    if (!last)
        return -ENOMEM;
    *last = state->view;
    state->view = (struct cgroup){.id = last->id, .is_newborn = last->is_newborn};
    state->reported = false;
    if (state->new_path.size > 0)
        return LIST_PUSH(&cgroups->gone, last);
    int result = buffer_assign(&state->new_path, buffer_slice(&last->path));
    return result < 0 ? result : LIST_PUSH(&cgroups->gone, last);
}

// The attribute is absent until the first kill.
static void count_oomd_kills(struct cgroup_state *state)
{
    int64_t count;
    if (!cgroup_figures_get(&state->figures, FIGURE_OOMD_OOMS, &count))
        count = state->oomd_ooms;
    state->was_killed_by_oomd =
        count > state->oomd_ooms && (state->reported || state->view.is_newborn);
    state->oomd_ooms = count;
}

static int report(struct cgroups *cgroups, struct cgroup_state *state, bool is_key,
                  const struct manifest *manifest)
{
    struct cgroup *view = &state->view;
    if (!state->reported) {
        buffer_done(&view->path);
        view->path = state->new_path;
        state->new_path = (struct buffer){0};
        state->oomd_ooms = 0;
    }
    count_oomd_kills(state);
    view->is_new = !state->reported;
    view->announce = view->is_new || is_key;
    view->is_v1 = cgroup_figures_are_v1(&state->figures);
    state->reported = true;
    struct metric_values now = cgroup_figures_metrics(&state->figures);
    uint64_t was_present = view->counters.present;
    metric_values_update(&view->counters, &now, METRICS_OF_CGROUP, manifest->trace_level,
                         view->announce);
    bool has_changed = view->announce || view->counters.changed || now.present != was_present;
    return has_changed ? LIST_PUSH(&cgroups->changed, view) : 0;
}

// Numbers start again with each run of the recorder, and with each foreign sample.
static int settle(struct cgroups *cgroups, struct cgroup_state *state, const struct frame *frame,
                  const struct manifest *manifest)
{
    struct file_set *files = &state->figures.files;
    bool is_other = state->ended || (state->reported && state->new_path.size > 0);
    if (is_other || frame->kind == FRAME_KEY || frame->complete)
        file_set_forget(files, ALL_FILES);
    bool exists = file_set_has(files, FILE_CGROUP_PATH);
    int result = state->reported && (is_other || !exists) ? retire(cgroups, state) : 0;
    if (result == 0 && exists)
        return report(cgroups, state, frame->kind == FRAME_KEY, manifest);
    if (result == 0) {
        state_done(state);
        idmap_remove(&cgroups->states, state);
    }
    return result;
}

int cgroups_commit(struct cgroups *cgroups, const struct frame *frame,
                   const struct manifest *manifest, struct cgroup_changes *changes)
{
    bool is_whole = frame->kind == FRAME_KEY || frame->complete;
    int result = 0;
    cgroups->is_touched |= is_whole;
    if (cgroups->is_touched) {
        cgroups->all.count = 0;
        IDMAP_FOR_EACH (struct cgroup_state, state, &cgroups->states)
            if (result == 0 && (is_whole || state->touched))
                result = settle(cgroups, state, frame, manifest);
        IDMAP_FOR_EACH (struct cgroup_state, state, &cgroups->states)
            if (result == 0)
                result = LIST_PUSH(&cgroups->all, &state->view);
    }
    *changes =
        (struct cgroup_changes){cgroups->gone.items,    cgroups->gone.count, cgroups->changed.items,
                                cgroups->changed.count, cgroups->all.items,  cgroups->all.count};
    return result;
}

int cgroups_tell_kills(const struct cgroups *cgroups, const struct frame *frame,
                       const struct sink *sink)
{
    if (!cgroups->is_touched || !sink->kill)
        return 0;
    int result = 0;
    IDMAP_FOR_EACH (const struct cgroup_state, state, &cgroups->states) {
        if (result < 0 || !state->was_killed_by_oomd)
            continue;
        struct kill kill = {.ts_ns = frame->start_ns,
                            .kind = KILL_OOMD,
                            .source = KILL_SOURCE_ATTRIBUTE,
                            .cgroup = buffer_slice(&state->view.path),
                            .is_group_kill = true};
        result = sink->kill(sink->context, &kill);
    }
    return result;
}

void cgroups_end_frame(struct cgroups *cgroups)
{
    if (!cgroups->is_touched)
        return;
    IDMAP_FOR_EACH (struct cgroup_state, state, &cgroups->states) {
        buffer_done(&state->new_path);
        state->figures.files.fresh = 0;
        state->touched = state->ended = state->was_killed_by_oomd = false;
        state->view.is_newborn = false;
    }
    idmap_clear(&cgroups->retired, retired_done);
    cgroups->gone.count = cgroups->changed.count = 0;
    cgroups->is_touched = false;
}
