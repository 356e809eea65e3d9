// The events of one tracefs tree or text trace, a chunk at a time.
#pragma once

#include "import/import.h"
#include "parsers/ftrace/format.h"

struct import_stream {
    uint64_t next_ns; // where the next chunk begins; NEVER_NS after the last
    bool is_text;

    // Gives the files of one frame. They stop before what comes after `until_ns`, and are not none
    // unless that is before `next_ns`.
    int (*give_chunk)(struct import_stream *feed, uint64_t until_ns);
    void (*free)(struct import_stream *feed);
};

// Each of these sets `*out` once there is something to free, so perhaps also when it fails.

MUST_CHECK int page_stream_open(struct import *import, const struct tree *tree,
                                const struct page_layout *layout, struct import_stream **out);

// Fails if the input is no text trace.
MUST_CHECK int text_stream_open_bare(struct import *import, const struct opened_input *input,
                                     struct import_stream **out);
MUST_CHECK int text_stream_open_spooled(struct import *import, const struct tree *tree,
                                        const struct spooled *file, struct import_stream **out);
