// What the sources share while they add to one frame. The first fatal error sticks in `error`; a
// file that cannot be read is not one.
#pragma once

#include "base/buffer.h"
#include "frame/frame.h"

struct source_frame {
    struct frame_consumer consumer;
    uint64_t serial; // counts frames, from 1
    uint64_t now_ns;
    bool is_key;
    bool has_content;
    int error;
    LIST(struct frame_note) notes;
    struct buffer bytes; // of the file last read
};

void source_frame_fail(struct source_frame *frame, int error);
void source_frame_note(struct source_frame *frame, enum note_kind kind, struct file_id id,
                       uint64_t value);
void source_frame_send(struct source_frame *frame, struct file_id id, struct slice bytes);

// Sends the outcome of a read into frame->bytes, unless the consumer has it: `*last` stands for
// what that was last given, and starts at 0. True if the outcome is another than before.
bool source_frame_offer(struct source_frame *frame, struct file_id id, int result, uint64_t *last);

// Whether the machine, not the file, made a read fail, so that it is worth another try.
static inline bool is_shortage(int result)
{
    return result == -ENOMEM || result == -ENFILE || result == -EMFILE;
}
