// What a frame's notes mean for the files that the engine holds.
#pragma once

#include "engine/file_set.h"
#include "frame/frame.h"

// Notes hold Linux's numbers, whatever system replays them.
#define LINUX_EPERM 1
#define LINUX_ENOMEM 12
#define LINUX_EACCES 13
#define LINUX_ENFILE 23
#define LINUX_EMFILE 24

// The read failed or hangs for a reason that says nothing of the file, so its old bytes stand,
// even in a key frame.
static inline bool note_keeps_file(const struct frame_note *note, const struct manifest *manifest)
{
    bool is_shortage =
        note->value == LINUX_ENOMEM || note->value == LINUX_ENFILE || note->value == LINUX_EMFILE;
    return note->kind == NOTE_STUCK ||
           (note->kind == NOTE_ERROR && is_shortage && manifest->trace_level >= 1);
}

// Bytes that stand count as if they had arrived again.
static inline void file_set_take_note(struct file_set *set, const struct frame_note *note,
                                      const struct manifest *manifest)
{
    if (note_keeps_file(note, manifest))
        set->fresh |= file_kind_bit(note->id.kind);
    else if (note->kind == NOTE_GONE || note->kind == NOTE_ERROR)
        file_set_forget(set, file_kind_bit(note->id.kind));
}
