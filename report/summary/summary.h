// The report's content, which the text, the JSON and the page each show in their own way.
#pragma once

#include "history/leak/verdict.h"
#include "history/top_list.h"
#include "report/findings.h"
#include "report/summary/blind_spots.h"

struct process_summary {
    const struct process_history *process;
    struct verdict verdict;
    mapping_changes mappings;  // up to the last reading
    uint64_t mappings_from_ns; // near the start of its leaks of memory, else the first reading
};

struct summary {
    // The caller may set these, for the commands that findings suggest. None for a live view.
    const char *const *inputs;
    size_t input_count;

    const struct history *history;
    finding_list findings;                  // the most important first; none when all is well
    LIST(struct process_summary) processes; // suspected leaks, the largest first; then by peak RSS
    LIST(const struct group *) groups;      // those that are not trivial, in the same order
    size_t leak_count;                      // of processes
    bool is_log;                            // the input has nothing but killers' logs
    bool any_judged;
    struct top_list peaks;  // of processes
    bool cpu_is_lifelong;   // one sample shows no CPU use, so it is given since each process began
    struct balance balance; // from the first sample to the last
    struct balance rise;    // and to the peak
    struct blind_spots blind_spots;
};

// `summary` starts zeroed, and borrows from the finished history.
MUST_CHECK int summary_build(struct summary *summary, const struct history *history);
void summary_done(struct summary *summary);

int64_t summary_cpu_ns(const struct summary *summary, const struct process_history *process);
int64_t summary_frequency_ns(const struct summary *summary, const struct frequency_share *share);

// Of one CPU, while the process was watched; negative if unknown.
double summary_cpu_percent(const struct summary *summary, const struct process_history *process);

uint64_t summary_process_count(const struct summary *summary);
