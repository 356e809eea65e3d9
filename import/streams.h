// All the ftrace data of the foreign inputs.
#pragma once

#include "import/import_stream.h"

struct queued_stream {
    struct import_stream *stream;
    const struct opened_input *input;
    size_t sequence;
};

// Starts zeroed. Streams are played one after another, in order of their first event.
struct streams {
    LIST(struct queued_stream) queue;
    size_t played;
    bool has_layout;
    struct page_layout layout;
};

MUST_CHECK int streams_add_trees(struct import *import, struct streams *streams);

// Takes what a call to open a stream gave.
MUST_CHECK int streams_add(struct import *import, struct streams *streams,
                           const struct opened_input *input, struct import_stream *stream,
                           int result);
void streams_sort(struct streams *streams); // after the last
void streams_done(struct streams *streams);

bool streams_come_from(const struct streams *streams, const struct opened_input *input);

// Formats, tables and statistics, for the first frame.
MUST_CHECK int streams_give_tables(struct import *import, const struct streams *streams);

uint64_t streams_next_ns(const struct streams *streams); // NEVER_NS after the last
uint64_t streams_watermark_ns(const struct streams *streams);

// Plays one extra frame, which stops before what comes after `until_ns`.
MUST_CHECK int streams_play(struct import *import, struct streams *streams, uint64_t until_ns);
