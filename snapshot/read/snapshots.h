// Our own snapshots among the inputs: found, put in order and joined.
#pragma once

#include "snapshot/read/opened_input.h"

struct listed_snapshot {
    struct opened_input *input;
    struct manifest_entry opening;
    struct slice prefix;      // in a spooled input
    struct spool_range files; // those that begin with the prefix
    size_t sequence;
};

// Starts zeroed; free(snapshots.list.items) ends it.
struct snapshots {
    LIST(struct listed_snapshot) list;
};

// Adds those that the input is or holds.
MUST_CHECK int snapshots_find(struct snapshots *snapshots, const struct spool *spool,
                              struct opened_input *input);

MUST_CHECK int snapshots_play(struct snapshots *snapshots, const struct read_context *reading,
                              struct spool *spool);
