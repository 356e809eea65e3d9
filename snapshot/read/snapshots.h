// Our own snapshots among the inputs: found and put in order.
#pragma once

#include "snapshot/read/opened_input.h"

struct listed_snapshot {
    struct opened_input *input;
    struct manifest_entry opening;
    struct slice prefix;      // in a spooled input
    struct spool_range files; // those that begin with the prefix
    size_t sequence;
    uint64_t boot_date_ns; // any date within its boot; 0 if unknown
    uint64_t boot_rank;
};

// Starts zeroed; free(snapshots.list.items) ends it.
struct snapshots {
    LIST(struct listed_snapshot) list;
};

// Adds those that the input is or holds.
MUST_CHECK int snapshots_find(struct snapshots *snapshots, const struct spool *spool,
                              struct opened_input *input);

// Says why they cannot be joined, if that is so.
MUST_CHECK int snapshots_check(const struct snapshots *snapshots,
                               const struct read_context *reading);

// Brings those of each boot together, in order of time.
void snapshots_group_by_boot(struct snapshots *snapshots);

// After that: one past the last of the boot that has `index`.
size_t snapshots_end_of_boot(const struct snapshots *snapshots, size_t index);

// After that, and with each one's boot_date_ns: puts the boots in order.
void snapshots_order_boots(struct snapshots *snapshots);
