// The numbered files of a rotating recording, and which of them to delete.
#pragma once

#include "base/buffer.h"
#include "base/failure.h"

enum segment_role {
    SEGMENT_COUNTED,
    SEGMENT_CRASHED, // of a run that crashed: it goes only when room is short
    SEGMENT_SPARED,  // its turn has come, but it holds a kill
    SEGMENT_ROLE_COUNT
};

struct segment {
    uint64_t number;
    uint64_t span_ns; // of recorded time
    uint64_t bytes;
    uint64_t recording_ns;
    enum segment_role role;
    bool holds_kill;
};

// What is to be kept. 0 sets no limit.
struct retention {
    uint64_t ns;         // at least
    uint64_t bytes;      // at most, crashed runs aside
    uint64_t max_bytes;  // at most, whatever those say
    uint64_t disk_bytes; // likewise
};

// Starts zeroed.
struct segments {
    struct buffer stem;          // "logs/run."
    const char *suffix;          // ".tar.zst"; it points into `pattern`
    struct buffer pattern;       // the path as it was given
    struct buffer path;          // the last one named
    uint64_t last_number;        // of any file that has a segment's name
    LIST(struct segment) closed; // oldest first
    uint64_t deleted_for_room;
};

// Looks at what earlier runs left. Fails if one of them is still recording.
MUST_CHECK int segments_open(struct segments *segments, const char *path, struct failure *failure);
void segments_done(struct segments *segments);

// Sets `segments->path`.
MUST_CHECK int segments_name(struct segments *segments, uint64_t number);

uint64_t segments_closed_bytes(const struct segments *segments);

// Deletes the oldest until the rest and `current` are what is to be kept. The newest closed one
// always stays, since `current` may have barely begun.
MUST_CHECK int segments_prune(struct segments *segments, struct segment current,
                              struct retention keep, struct failure *failure);

// Takes the next step towards more room, as segments_prune would. Gives 0 if none can go.
MUST_CHECK int segments_give_way(struct segments *segments, struct failure *failure);
