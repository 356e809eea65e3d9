// The times of a log's samples, which may lack their date, go back, or be missing.
#pragma once

#include "parsers/logs/log_time.h"

// Starts zeroed, but for `changed_s`.
struct sample_clock {
    int64_t changed_s; // the file's date; 0 if unknown
    bool has_started;
    struct log_time last; // with a date
    uint64_t date_ns;     // of the last sample; 0 if unknown
    uint64_t now_ns;      // it never goes back
    uint64_t step_ns;
    bool went_back;
};

// `day` is for a first time without a date, and may be zeroed.
void sample_clock_set(struct sample_clock *clock, struct log_time time, const struct log_time *day);

// For a sample without a time.
void sample_clock_step(struct sample_clock *clock, uint64_t step_ns);
