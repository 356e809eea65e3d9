// The state of `proctape top`: which instant is shown, and how. It knows no terminal and no clock.
#pragma once

#include "report/journal/journal.h"
#include "report/top/listing.h"

enum top_event_kind {
    TOP_FINDING,
    TOP_TROUBLE, // a finding too
    TOP_GAP,
};

struct top_event {
    enum top_event_kind kind;
    bool has_time;
    uint64_t ts_ns;      // a gap's end
    uint64_t from_ns;    // and its start
    uint64_t subject_id; // MACHINE_ROW_ID for none
    struct buffer text;
};

enum top_mode {
    TOP_TABLE,
    TOP_HELP,
    TOP_FINDINGS,
    TOP_ASKS_FILTER,
    TOP_ASKS_TIME,
};

#define TOP_NO_EVENT SIZE_MAX

struct top {
    struct journal_cursor now;
    struct journal_cursor past; // for the chosen row's history
    const char *host;           // may be empty
    uint64_t start_ns;          // times count from here
    bool is_live;
    bool is_paused; // else a live view follows the newest sample
    bool is_batch;
    // Gives the time that a TIME names, or a negative errno with the reason in `failure`.
    int (*resolve_time)(void *context, const char *text, uint64_t *ts_ns, struct failure *failure);
    void *context;

    LIST(struct top_event) events; // findings by importance, then gaps
    size_t finding_count;
    size_t shown_finding;   // TOP_NO_EVENT for the most important
    uint64_t finding_place; // the sample that the jump to it led to

    struct listing_options options;
    struct top_listing listing;
    bool has_choice; // else the first line is chosen, whatever it holds
    uint64_t chosen_id;
    size_t chosen_line;
    size_t first_line; // on the screen
    size_t page_lines; // how many the last screen had room for
    bool shows_paths;  // of programs, in place of names

    enum top_mode mode;
    size_t scroll;        // of the help or the findings
    struct buffer typed;  // at a prompt
    struct failure reply; // to the last key; empty for none
    bool wants_exit;
};

#define TOP_INIT(journal_)                                                                         \
    ((struct top){.now.journal = (journal_),                                                       \
                  .past.journal = (journal_),                                                      \
                  .host = "",                                                                      \
                  .shown_finding = TOP_NO_EVENT,                                                   \
                  .options.sort = COLUMN_MEMORY})
void top_done(struct top *top);

// The event's text is copied. Findings come before gaps.
MUST_CHECK int top_add_event(struct top *top, struct top_event event, struct slice text);
void top_clear_events(struct top *top);

// Lists the instant anew, after it or the options have changed.
MUST_CHECK int top_refresh(struct top *top);

// Each of these refreshes. Going anywhere pauses a live view.
MUST_CHECK int top_go_to_sample(struct top *top, uint64_t number);
MUST_CHECK int top_go_to_time(struct top *top, uint64_t ts_ns);
MUST_CHECK int top_go_to_given_time(struct top *top, uint64_t ts_ns); // says if it is in a gap
MUST_CHECK int top_go_to_end(struct top *top);                        // and resumes
MUST_CHECK int top_go_to_finding(struct top *top, bool is_next); // in time order, round the end

void top_choose_line(struct top *top, size_t line);
const struct listing_line *top_chosen(const struct top *top); // NULL if there are no lines

// Opens or closes the chosen group, or the one that holds the chosen process.
MUST_CHECK int top_toggle_group(struct top *top);
