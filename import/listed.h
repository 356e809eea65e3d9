// The processes that one log lists, from sample to sample. Its frames speak only of those, so that
// several logs can be played together.
#pragma once

#include "base/idmap.h"
#include "import/import.h"
#include "parsers/logs/process_row.h"

// Starts zeroed.
struct listed_set {
    struct idmap processes;
    uint64_t samples;
    LIST(struct frame_note) notes;
    struct buffer machine; // the open sample's figures
    bool had_machine;
};

void listed_done(struct listed_set *listing);

// Counts `pid` as there in the open sample. Gives 1 the first time, and 0 after that. A pid that
// comes with another `identity` than before is another process.
MUST_CHECK int listed_add(struct listed_set *listing, int32_t pid, uint64_t identity,
                          int64_t rss_kb);

// 0 without a name.
uint64_t listed_name_hash(struct slice name);

// Appends the row as a FILE_PROCESS_FIGURES.
MUST_CHECK int listed_print_row(struct buffer *bytes, const struct process_row *row);

// Gives the row as a file of the open frame.
MUST_CHECK int listed_give_row(struct import *import, const struct process_row *row);

// `key` is a name of /proc/meminfo's.
MUST_CHECK int listed_add_machine(struct listed_set *listing, const char *key, uint64_t kb);

// The process is gone in the next sample, unless that lists it.
void listed_expect_end(struct listed_set *listing, int32_t pid);

#define LISTED_ALL_GONE 0
#define LISTED_NONE_GONE INT64_MAX

// A process that the sample does not list is gone if its last RSS was `gone_from_kb` or more.
MUST_CHECK int listed_commit(struct listed_set *listing, struct import *import, struct frame frame,
                             int64_t gone_from_kb);
