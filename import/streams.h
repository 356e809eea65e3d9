// All the ftrace data of the foreign inputs.
#pragma once

#include "import/import_stream.h"

struct queued_feed {
    struct feed *feed;
    const struct opened_input *input;
    size_t sequence;
};

// Starts zeroed. Feeds are played one after another, in order of their first event.
struct feeds {
    LIST(struct queued_feed) queue;
    size_t played;
    bool has_layout;
    struct page_layout layout;
};

MUST_CHECK int feeds_collect(struct player *player, const struct opened_input *inputs, size_t count,
                             struct feeds *feeds);
void feeds_done(struct feeds *feeds);

bool feeds_come_from(const struct feeds *feeds, const struct opened_input *input);

// Formats, tables and statistics, for the first frame.
MUST_CHECK int feeds_give_tables(struct player *player, const struct feeds *feeds);

uint64_t feeds_next_ns(const struct feeds *feeds); // NEVER_NS after the last
uint64_t feeds_watermark_ns(const struct feeds *feeds);

// Plays one extra frame, which stops before what comes after `until_ns`.
MUST_CHECK int feeds_play(struct player *player, struct feeds *feeds, uint64_t until_ns);
