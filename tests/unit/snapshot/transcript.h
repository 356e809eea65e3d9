// Made-up frames, and a consumer that writes down what it is given.
#pragma once

#include "base/buffer.h"
#include "import/input.h"
#include "tests/support/unit.h"

#define HISTORY_KEY_EVERY 4

extern const struct manifest history_manifest;

// Frame `number` of a recording that has one a second from `start_s`.
void history_play(const struct frame_consumer *consumer, uint64_t start_s, uint64_t number);

// Starts zeroed.
struct transcript {
    struct buffer text; // of the committed frames
    struct buffer open_frame;
    struct buffer warnings;
    struct failure failure;
    size_t frames;
    size_t aborts;
    bool needs_key;
};

void transcript_done(struct transcript *transcript);
struct frame_consumer transcript_consumer(struct transcript *transcript);
struct input_options transcript_options(struct transcript *transcript);

// What the frames from `first` up to `end` are, taken straight from the history.
struct transcript transcript_of_history(uint64_t start_s, uint64_t first, uint64_t end);

int transcript_read(struct transcript *transcript, struct slice snapshot);

void assert_contains(const char *text, const char *part);
