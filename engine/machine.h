// The machine's files to its counters.
#pragma once

#include "engine/machine_view.h"
#include "frame/frame.h"

struct machine;

struct machine *machine_new(void); // NULL when out of memory
void machine_free(struct machine *machine);

MUST_CHECK int machine_file(struct machine *machine, const struct manifest *manifest,
                            enum file_kind kind, struct slice bytes, struct parse_error *error);

void machine_note(struct machine *machine, const struct frame_note *note,
                  const struct manifest *manifest);

// The view is valid until the next call.
MUST_CHECK int machine_commit(struct machine *machine, uint64_t trace_level,
                              const struct frame *frame, struct machine_view *view);
void machine_abort(struct machine *machine);
