#include "moment/window_frames.h"

void window_frames_done(struct window_frames *frames)
{
    file_tree_done(&frames->tree);
}

// The frame after a manifest may lie beyond the window, so each is held back as the first was.
static int take_manifest(void *context, const struct manifest *manifest)
{
    struct window_frames *frames = context;
    frames->manifest = *manifest;
    frames->owes_manifest = true;
    frames->is_passing = frames->gave_key = false;
    frames->watermark_ns = 0;
    frames->tree.outlasts_trouble = manifest->trace_level > 0;
    return 0;
}

static int give_manifest(struct window_frames *frames)
{
    if (!frames->owes_manifest)
        return 0;
    frames->owes_manifest = false;
    return frames->next.manifest(frames->next.context, &frames->manifest);
}

// A foreign frame's events may lie far beyond its time, so they all go on, to be cut by their own.
static bool is_foreign_event_data(const struct window_frames *frames, enum file_kind kind)
{
    return frames->manifest.foreign && file_kinds[kind].scope == SCOPE_FTRACE;
}

static int take_file(void *context, const struct file_id *id, struct slice bytes)
{
    struct window_frames *frames = context;
    if (!frames->is_passing) {
        if (!is_foreign_event_data(frames, id->kind))
            return file_tree_add(&frames->tree, id, bytes);
        frames->gave_events = true;
        int result = give_manifest(frames);
        if (result < 0)
            return result;
    }
    return frames->next.file(frames->next.context, id, bytes);
}

static void abort_frame(void *context)
{
    struct window_frames *frames = context;
    file_tree_abort(&frames->tree);
    if (frames->is_passing || frames->gave_events)
        frames->next.abort(frames->next.context);
    frames->gave_events = frames->gave_key = false;
}

static int give_frame(struct window_frames *frames, struct frame frame)
{
    // Some of a foreign input's frames are left out between others, which would pass for a gap.
    if (frames->manifest.foreign)
        frame.number = frames->frames_given++;
    frames->gave_key = true;
    frames->gave_events = false;
    return frames->next.commit(frames->next.context, &frame);
}

// The notes that are about this frame alone. A gap before the window is not in it.
static int give_opening(struct window_frames *frames, struct frame frame)
{
    CLEANUP(frame_notes_done) struct frame_notes notes = {0};
    int result = give_manifest(frames);
    if (result == 0)
        result = file_tree_give(&frames->tree, &frames->next, &notes);
    if (result == 0)
        result = file_tree_note_unsampled(&frames->tree, &notes);
    for (size_t i = 0; i < frame.note_count && result == 0; i++)
        if (frame.notes[i].kind == NOTE_STUCK)
            result = LIST_PUSH(&notes.list, frame.notes[i]);
    if (result < 0)
        return result;
    frame.kind = frames->gave_key ? FRAME_DELTA : FRAME_KEY;
    frame.complete = frame.has_trace_checksum = false;
    frame.skipped_ticks = 0;
    frame.notes = notes.list.items;
    frame.note_count = notes.list.count;
    return give_frame(frames, frame);
}

// Where the window goes on after a manifest, its key frame is passed as it is.
static int give_held_key(struct window_frames *frames, const struct frame *frame)
{
    int result = give_manifest(frames);
    if (result == 0)
        result = file_tree_give(&frames->tree, &frames->next, NULL);
    return result < 0 ? result : give_frame(frames, *frame);
}

static struct frame moved_to(struct frame frame, uint64_t ts_ns)
{
    if (frame.realtime_ns)
        frame.realtime_ns += ts_ns - frame.start_ns;
    frame.start_ns = frame.end_ns = ts_ns;
    return frame;
}

// Events come between samples, and need the names and values that stand when the window begins.
// The frame that brings them follows as it is.
static int open_before(struct window_frames *frames, const struct frame *frame, uint64_t from_ns)
{
    struct frame opening = moved_to(*frame, MIN(from_ns, frame->start_ns));
    opening.number -= opening.number > 0;
    opening.watermark_ns = MIN(opening.watermark_ns, opening.start_ns);
    opening.note_count = 0;
    int result = give_opening(frames, opening);
    if (result == 0)
        result = file_tree_give_pending(&frames->tree, &frames->next);
    return result < 0 ? result : give_frame(frames, *frame);
}

static int open_with(struct window_frames *frames, const struct frame *frame, uint64_t from_ns)
{
    if (frame->kind == FRAME_EXTRA && !frames->manifest.foreign)
        return open_before(frames, frame, from_ns);
    int result = file_tree_commit(&frames->tree, frame);
    if (result < 0)
        return result;
    // A foreign frame is not later than its events, and dates the kills in its log.
    if (frame->kind == FRAME_EXTRA)
        return give_opening(frames, moved_to(*frame, MAX(frame->start_ns, from_ns)));
    return frames->has_opened ? give_held_key(frames, frame) : give_opening(frames, *frame);
}

static int hold_frame(struct window_frames *frames, const struct frame *frame, bool is_early,
                      uint64_t from_ns)
{
    file_tree_drop_streams(&frames->tree);
    if (!is_early) {
        int result = open_with(frames, frame, from_ns);
        frames->has_opened = frames->is_passing = true;
        file_tree_done(&frames->tree);
        return result;
    }
    int result = file_tree_commit(&frames->tree, frame);
    struct frame events = {.kind = frames->gave_key ? FRAME_EXTRA : FRAME_KEY,
                           .watermark_ns = frame->watermark_ns};
    return result == 0 && frames->gave_events ? give_frame(frames, moved_to(events, from_ns))
                                              : result;
}

// Events are written some time after they happen, so a later frame may hold some of the window's.
static bool may_hold_events(const struct window_frames *frames, int64_t to_ns)
{
    const struct manifest *manifest = &frames->manifest;
    return (manifest->ftrace[0] || (manifest->foreign && frames->gave_key)) &&
           !frames->window->request->at.text && time_signed(frames->watermark_ns) <= to_ns;
}

static int commit(void *context, const struct frame *frame)
{
    struct window_frames *frames = context;
    struct window *window = frames->window;
    int result = window_follow(window, &frames->manifest, frame, frames->failure);
    if (result < 0)
        return result;
    int64_t shift_ns = extent_shift_ns(&window->extent, &frames->manifest);
    int64_t from_ns = time_add(window->from_ns, -shift_ns);
    int64_t to_ns = time_add(window->to_ns, -shift_ns);
    int64_t start_ns = time_signed(frame->start_ns);
    bool is_extra = frame->kind == FRAME_EXTRA;
    bool is_late = start_ns > to_ns;

    if (is_late && !(may_hold_events(frames, to_ns) && (frames->is_passing || is_extra))) {
        abort_frame(frames);
        frames->is_over = true;
        return WINDOW_OVER;
    }
    frames->watermark_ns = frame->watermark_ns;
    if (!frames->is_passing) {
        bool is_early = start_ns < from_ns && (!is_extra || time_signed(frame->end_ns) <= from_ns);
        return hold_frame(frames, frame, is_early, (uint64_t)MAX(from_ns, 0));
    }
    struct frame passed = *frame;
    if (is_late)
        passed.kind = FRAME_EXTRA;
    return give_frame(frames, passed);
}

struct frame_consumer window_frames_consumer(struct window_frames *frames)
{
    return (struct frame_consumer){take_manifest, take_file, commit, abort_frame, frames};
}
