// Brings one snapshot's entries to the decoder in an order that it can take. In an archive that
// begins with its manifest they pass straight through for as long as they come in order; from the
// first that does not, the rest is spooled and sorted.
#pragma once

#include "snapshot/read/decoder.h"
#include "snapshot/read/snapshots.h"

struct sorted_entry {
    uint64_t frame; // past any other for the end
    enum entry_role role;
    size_t file; // in the spool
};

// Starts zeroed.
struct entry_order {
    struct opened_input *input; // NULL until it is opened
    struct spool *spool;
    size_t spooled_before;
    uint64_t first_frame; // the entries of earlier ones are passed over
    bool is_sorted;
    LIST(struct sorted_entry) sorted;
    size_t next_sorted;
    int damage; // what ended the spooling
    struct buffer bytes;
};

// Begins the snapshot in the decoder, at a key frame that is not after `ts_ns`, or else at its
// start. Gives 0 if it is no longer there, and otherwise 1.
MUST_CHECK int entry_order_open(struct entry_order *order, const struct listed_snapshot *snapshot,
                                uint64_t ts_ns, struct spool *spool, struct decoder *decoder);

// Gives 1 when the decoder has committed a frame, and 0 at the end of the snapshot.
MUST_CHECK int entry_order_next_frame(struct entry_order *order, struct decoder *decoder);

void entry_order_close(struct entry_order *order);
