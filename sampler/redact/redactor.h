// --redact: stands before the destinations, so that nothing reaches them as it was read.
#pragma once

#include "sampler/redact/files.h"

// Starts zeroed, but for `next`.
struct redactor {
    struct frame_consumer next;
    struct buffer storage;
    LIST(struct frame_note) notes;
};

struct frame_consumer redactor_consumer(struct redactor *redactor);
void redactor_done(struct redactor *redactor);
