// Any INPUT to frames: our snapshots and their segments, anybody's archive or folder of /proc or
// tracefs files, and text traces.
#pragma once

#include "snapshot/read/read_context.h"

struct inputs;
struct reader; // snapshot/read/reader.h

// "-" is standard input. The arguments must outlive the result. `failure` names the file and the
// cause, here and later, unless it was a consumer that failed. A foreign zip's dates are read here,
// in the process's time zone.
MUST_CHECK int inputs_open(const char *const *paths, size_t count,
                           const struct input_options *options, struct failure *failure,
                           struct inputs **out);

// The same for one input that is no file. `name` is for messages.
MUST_CHECK int inputs_open_source(struct source source, const char *name,
                                  const struct input_options *options, struct failure *failure,
                                  struct inputs **out);

// Frees `*inputs` unless it is NULL, and sets it to NULL.
void inputs_close(struct inputs **inputs);

// NULL for foreign input, which can only be played whole.
struct reader *inputs_reader(struct inputs *inputs);

bool inputs_can_reread(const struct inputs *inputs);

// Snapshots are played on from where their reader is, and foreign input from its start. A snapshot
// that only lacks its end is a warning. On damage, the consumer has had every frame before it.
MUST_CHECK int inputs_play(struct inputs *inputs, const struct frame_consumer *consumer);

// Plays in silence, for a look ahead, and leaves the inputs at their start. Snapshots begin as
// after reader_seek. It ends at the first error, and gives it unless read_error_repeats.
MUST_CHECK int inputs_rehearse(struct inputs *inputs, const struct manifest *boot, uint64_t ts_ns,
                               const struct frame_consumer *consumer);

// Each opens, plays and closes.
MUST_CHECK int input_read(const char *const *paths, size_t count,
                          const struct input_options *options,
                          const struct frame_consumer *consumer, struct failure *failure);
MUST_CHECK int input_read_source(struct source source, const char *name,
                                 const struct input_options *options,
                                 const struct frame_consumer *consumer, struct failure *failure);

// Whether `folder` is a folder that, as an input, would read the existing file at `path`.
bool input_folder_reads(const char *folder, const char *path);
