// The lines of `top`'s table at one instant: chosen, summed and sorted.
#pragma once

#include "report/top/columns.h"

// Starts zeroed, but for `sort`.
struct listing_options {
    enum row_kind grouping; // ROW_PROCESS for none
    enum column sort;
    bool reversed;
    struct buffer filter; // part of a pid, a name, an argument or a cgroup's path, in any case
    struct idmap opened;  // the ids of groups whose processes are listed
    bool opens_all;
};

void listing_options_done(struct listing_options *options);

struct listing_line {
    const struct row *row;
    bool is_open;   // a group whose processes follow
    bool is_member; // one of those
    int64_t cells[COLUMN_COUNT];
};

// Starts zeroed.
struct top_listing {
    LIST(struct listing_line) lines;
    size_t process_count;          // whatever the filter
    bool has_column[COLUMN_COUNT]; // some line has a figure in it
};

void top_listing_done(struct top_listing *listing);

// The lines borrow from the instant. A process that is in no group of the kind is a line by itself.
MUST_CHECK int top_listing_build(struct top_listing *listing, const struct instant *instant,
                                 const struct listing_options *options);
