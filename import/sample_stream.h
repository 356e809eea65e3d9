// Home-made logs of ps, top, pidstat and copies of /proc's files, and single such files.
#pragma once

#include "import/import_stream.h"

// Whether the start of a file has a table of processes with their sizes.
bool sample_log_has_table(struct slice head);

// Whether it has only the header of one without them, such as that of ps -ef.
bool sample_log_has_sizeless_table(struct slice head);

// Whether a line is the header of a table with sizes.
bool sample_log_is_header(struct slice line);

// Whether it has lines of status, meminfo or smaps.
bool sample_log_has_copy(struct slice head);

// As `open` in import/formats.h. The file is first searched for kills.
MUST_CHECK int sample_stream_open(struct import *import, struct import_file **file,
                                  struct import_stream **out);

// After all streams are open: gives a time to a file of one sample that has none, and to no other
// stream. Such files keep their order. `*last_ns` is the time of the one before, or NEVER_NS.
void sample_stream_place(struct import_stream *stream, uint64_t *last_ns);
