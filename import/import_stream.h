// What one format plays: samples, or the events of a trace a chunk at a time.
#pragma once

#include "import/import_file.h"
#include "parsers/ftrace/format.h"

// Has one of give_chunk and play_sample.
struct import_stream {
    uint64_t next_ns; // where the next chunk or sample begins; NEVER_NS after the last
    bool is_text;

    // Gives the files of one frame. They stop before what comes after `until_ns`, and are not none
    // unless that is before `next_ns`.
    int (*give_chunk)(struct import_stream *stream, uint64_t until_ns);

    // Gives the files of one frame, and commits it.
    int (*play_sample)(struct import_stream *stream, uint64_t watermark_ns);

    void (*free)(struct import_stream *stream);
};

// Each of these sets `*out` once there is something to free, so perhaps also when it fails.

MUST_CHECK int page_stream_open(struct import *import, const struct tree *tree,
                                const struct page_layout *layout, struct import_stream **out);

// As `open` in import/formats.h.
MUST_CHECK int text_stream_open(struct import *import, struct import_file **file,
                                struct import_stream **out);
