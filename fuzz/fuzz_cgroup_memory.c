#include "engine/cgroup_figures.h"
#include "fuzz/parsed_properties.h"
#include "parsers/cgroup_memory.h"

#include <inttypes.h>

static void check_amount(struct slice input)
{
    uint64_t amount;
    uint64_t again;
    struct parse_error error;
    if (CHECKED(cgroup_amount_parse(input, &amount, &error), amount, error, input) < 0)
        return;
    REQUIRE(amount == CGROUP_UNLIMITED || amount <= INT64_MAX);
    CLEANUP(buffer_done) struct buffer text = {0};
    PRINT(&text, "%" PRIu64 "\r\n", amount);
    REQUIRE(cgroup_amount_parse(buffer_slice(&text), &again, &error) == 0 && again == amount);
}

static void check_path(struct slice input)
{
    struct slice path;
    struct parse_error error;
    if (CHECKED(cgroup_path_parse(input, &path, &error), path, error, input) < 0)
        return;
    REQUIRE(slice_starts_with(input, path) && path.data[0] == '/' && !slice_has(path, '\n'));
    struct slice parent = cgroup_path_parent(path);
    struct slice rest;
    REQUIRE(parent.size < path.size && slice_starts_with(path, parent));
    REQUIRE(cgroup_path_is_within(path, path, &rest) && rest.size == 0);
    if (cgroup_path_is_within(path, parent, &rest))
        REQUIRE(slice_ends_with(path, rest) && !slice_equals(rest, SLICE("..")));
}

// Whatever file the bytes are given as, no metric is below zero, and a bad file gives none.
static void check_figures(struct slice input)
{
    for (enum file_kind kind = FILE_CGROUP_STAT; kind < FILE_KIND_COUNT; kind++) {
        struct cgroup_figures figures = {0};
        struct parse_error error = {0};
        int result = cgroup_figures_take(&figures, kind, input, &error);
        struct metric_values metrics = cgroup_figures_metrics(&figures);
        REQUIRE(result == 0 || (is_proper_error(result, error, input) && metrics.present == 0));
        for (unsigned slot = 0; slot < CGROUP_METRIC_COUNT; slot++)
            REQUIRE(metrics.values[slot] >= 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = fuzz_input(data, size);
    check_amount(input);
    check_path(input);
    check_figures(input);
    return 0;
}
