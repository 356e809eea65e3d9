// --redact: stands before the destinations, so that nothing reaches them as it was read.
// docs/capturing.md lists what remains.
#pragma once

#include "sampler/redact/aliases.h"
#include "sampler/redact/events.h"
#include "sampler/redact/files.h"

// Starts zeroed, but for `next`.
struct redactor {
    struct frame_consumer next;
    struct aliases aliases;
    struct event_filter events;
    struct buffer storage;
    LIST(struct frame_note) notes;
};

struct frame_consumer redactor_consumer(struct redactor *redactor);
void redactor_done(struct redactor *redactor);
