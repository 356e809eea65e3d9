// A made-up kernel's ftrace: formats, pages and text for the events of a script.
#pragma once

#include "frame/manifest.h"
#include "fuzz/history_files.h"

#define TRACER_CPUS 2
#define TRACER_MAX_TYPES 64

// Starts zeroed but for `manifest`, which gives the word size and byte order.
struct tracer {
    const struct manifest *manifest;
    struct made_files pending; // for the next frame
    uint64_t used_types;       // a bit for each; their formats are repeated in key frames
    uint64_t sent_types;
    char events[TRACER_MAX_TYPES][64];
    struct tracer_page {
        struct buffer entries;
        uint64_t start_ns;
        uint64_t last_ns;
        uint64_t lost_events;
    } pages[TRACER_CPUS];
};

void tracer_done(struct tracer *tracer);

// "NAME CPU TID VALUE...", with the values in the order of parsers/ftrace/event_types.c. An
// optional field is left out of the format where the word size is 4.
void tracer_event(struct tracer *tracer, uint64_t now_ns, struct slice line);

// "CPU TID TGID TEXT", where TEXT is what follows the time in a text trace.
void tracer_line(struct tracer *tracer, uint64_t now_ns, struct slice line);

// "CPU COUNT"
void tracer_lose(struct tracer *tracer, struct slice line);

// Moves open pages, and the formats that the frame needs, into `pending`.
void tracer_drain(struct tracer *tracer, bool is_key);
