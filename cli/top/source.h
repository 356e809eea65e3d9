// What `top` shows: INPUTs that are read once, or the running machine. Both reach it by one sink.
#pragma once

#include "cli/record/recorder.h"
#include "report/journal/keeper.h"
#include "report/top/top.h"

// Starts with top_source_init, and must not move.
struct top_source {
    struct failure failure;
    struct history history;
    struct journal journal;
    struct journal_keeper keeper;
    struct top top;

    struct plan plan; // the rest is for a live view
    struct recorder recorder;
    uint64_t next_sample_ns;
    uint64_t next_findings_ns;
};

void top_source_init(struct top_source *source);
void top_source_done(struct top_source *source);

// Each returns an exit status, having said what is wrong. After a failure there is still something
// to show if the top is at an instant.
MUST_CHECK int top_source_read(struct top_source *source, const struct arguments *arguments);
MUST_CHECK int top_source_go_live(struct top_source *source, const struct arguments *arguments);

// Until the next live sample; -1 for a recording.
int top_source_wait_ms(const struct top_source *source);

// Takes that sample if it is due.
MUST_CHECK int top_source_update(struct top_source *source);
