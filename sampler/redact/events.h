// Ftrace pages, in which only the events of the sets `memory` and `sched` keep their fields.
// Anybody with access to the instance can turn on markers or other events, which may hold any text.
#pragma once

#include "base/buffer.h"
#include "frame/file_id.h"
#include "parsers/ftrace/format.h"

// Starts zeroed.
struct event_filter {
    bool has_layout;
    struct page_layout layout;
    LIST(uint16_t) kept_ids;
};

void event_filter_done(struct event_filter *filter);

// Learns from header_page and the formats, which come before the first page.
MUST_CHECK int event_filter_see(struct event_filter *filter, const struct file_id *id,
                                struct slice bytes);

// Appends the pages, without those that are malformed.
MUST_CHECK int event_filter_pages(const struct event_filter *filter, struct slice pages,
                                  struct buffer *out);
