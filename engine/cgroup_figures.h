// What one cgroup's files say, and the metrics that follow from it.
#pragma once

#include "engine/file_set.h"
#include "engine/metrics.h"
#include "parsers/parse_error.h"

#define CGROUP_METRIC_COUNT (METRICS_OF_MOUNT - METRICS_OF_CGROUP)

// Figures that are no metric themselves. They follow the metrics' slots.
enum cgroup_figure {
    FIGURE_MEMSW_LIMIT = CGROUP_METRIC_COUNT, // of memory and swap together
    FIGURE_OOMD_OOMS,
    CGROUP_FIGURE_COUNT
};

// Starts zeroed.
struct cgroup_figures {
    struct file_set files;
    uint64_t present; // a bit for each slot
    bool has_v1_stat;
    int64_t values[CGROUP_FIGURE_COUNT];
    uint8_t file_of[CGROUP_FIGURE_COUNT]; // as an offset from FILE_CGROUP_FOLDER
};

MUST_CHECK int cgroup_figures_take(struct cgroup_figures *figures, enum file_kind kind,
                                   struct slice bytes, struct parse_error *error);

// False if it is absent, or its file is.
bool cgroup_figures_get(const struct cgroup_figures *figures, unsigned slot, int64_t *value);

bool cgroup_figures_are_v1(const struct cgroup_figures *figures);
struct metric_values cgroup_figures_metrics(const struct cgroup_figures *figures);
