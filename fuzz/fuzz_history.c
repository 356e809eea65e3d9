// The whole path, behind the checksums: the input is a script of what happens on a machine.
#include "engine/sink_tee.h"
#include "fuzz/every_output.h"
#include "fuzz/harness.h"
#include "fuzz/history_ledger.h"
#include "fuzz/history_play.h"
#include "fuzz/history_properties.h"
#include "fuzz/history_window.h"
#include "fuzz/turns.h"
#include "import/input.h"
#include "snapshot/format/fields.h"

static int play_through_snapshot(const struct scenario *scenario, struct frame_consumer to,
                                 struct failure *failure)
{
    CLEANUP(buffer_done) struct buffer snapshot = {0};
    scenario_write(scenario, &snapshot);
    struct slice rest = buffer_slice(&snapshot);
    return input_read_source(source_from_slice(&rest), "snapshot", &(struct input_options){0}, &to,
                             failure);
}

enum route {
    ROUTE_LIVE,
    ROUTE_SNAPSHOT,
    ROUTE_SHUFFLED
};

static struct outputs *run(const struct scenario *scenario, enum route route, int *result)
{
    struct ledger ledger = {.scenario = scenario};
    struct sink checker = ledger_sink(&ledger);
    struct outputs *outputs = outputs_new(&checker);
    struct frame_consumer to = outputs_consumer(outputs);
    struct playing how = {.shuffle_seed =
                              route == ROUTE_SHUFFLED ? 2 * scenario->frame_count + 1 : 0};
    *result = route == ROUTE_SNAPSHOT
                  ? play_through_snapshot(scenario, to, outputs_failure(outputs))
                  : scenario_play(scenario, how, to);
    REQUIRE(*result == 0 || *result == -E2BIG);
    outputs_finish(outputs, *result);
    return outputs;
}

static void require_equal(struct slice expected, struct slice actual)
{
    if (slice_equals(expected, actual))
        return;
    struct slice lines[2];
    do {
        lines[0] = fields_split(&expected, '\n');
        lines[1] = fields_split(&actual, '\n');
    } while (slice_equals(lines[0], lines[1]) && expected.size + actual.size > 0);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        fprintf(stderr, "%.*s\n", (int)lines[i].size, lines[i].size ? lines[i].data : "");
    property_broken("two runs agree", __FILE__, __LINE__);
}

static void require_same(const struct scenario *scenario, enum route route,
                         const struct outputs *live, int live_result)
{
    int result;
    struct outputs *other = run(scenario, route, &result);
    REQUIRE(result == live_result);
    // A report names the first malformed file, and which one that is does depend on the order.
    enum product end = route == ROUTE_SHUFFLED ? PRODUCT_REPORT_JSON : PRODUCT_COUNT;
    for (enum product product = 0; product < end; product++)
        require_equal(outputs_product(live, product), outputs_product(other, product));
    outputs_free(other);
}

static struct playing from_last_key_frame(const struct scenario *scenario)
{
    struct playing how = {0};
    for (size_t i = 1; i < scenario->frame_count; i++)
        if (scenario->frames[i].frame.kind == FRAME_KEY && !scenario->frames[i].is_aborted)
            how.first_frame = i;
    return how;
}

// This run has no sink but the trace, so it also shows that the others do not shape it.
static void require_true_end(const struct scenario *scenario, struct slice whole_trace)
{
    // A kill by systemd-oomd is a rise from the frame before, even in a key frame.
    if (scenario->unchecked_kinds[FILE_CGROUP_OOMD_OOMS])
        return;
    struct playing how = from_last_key_frame(scenario);
    struct outputs *outputs = outputs_new(NULL);
    outputs_finish(outputs, scenario_play(scenario, how, outputs_consumer(outputs)));
    struct slice end = outputs_product(outputs, PRODUCT_TRACE);
    REQUIRE(slice_ends_with(whole_trace, end) && (end.size > 0 || whole_trace.size == 0));
    outputs_free(outputs);
}

// False if the input passed a limit.
static bool check_runs(const struct scenario *scenario, const struct playing *runs, size_t count,
                       struct sink sink)
{
    struct failure failure = {0};
    struct engine *engine = engine_new(sink, &failure);
    REQUIRE(engine);
    int result = 0;
    for (size_t i = 0; i < count && result == 0; i++)
        result = scenario_play(scenario, runs[i], engine_consumer(engine));
    REQUIRE(result == 0 || result == -E2BIG);
    REQUIRE(engine_stats(engine)->frames == 0 || engine_finish(engine) == 0);
    engine_free(engine);
    return result == 0;
}

// The same happens again in a second boot, with the same pids and times.
static void check_reboot(const struct scenario *scenario, const struct history *one_boot)
{
    CLEANUP(checked_history_done) struct checked_history both = {.evidence.scenario = scenario};
    const struct playing boots[] = {{.boot_id = "first"}, {.boot_id = "second"}};
    REQUIRE(check_runs(scenario, boots, COUNT_OF(boots), checked_history_sink(&both)));
    REQUIRE(both.history.reboots.count == one_boot->started);
    require_same_end(&both.history, one_boot);
}

#define TURNS 96

enum check {
    CHECK_WINDOW_OF_PIPE,
    CHECK_WINDOW_OF_FILE,
    CHECK_REBOOT,
    CHECK_SYNTAX, // this one and those after it need every output
    CHECK_SNAPSHOT,
    CHECK_SHUFFLED,
    CHECK_TRUE_END,
    CHECK_COUNT
};

static void check_history(const struct scenario *scenario, uint64_t checks)
{
    CLEANUP(checked_history_done) struct checked_history whole = {.evidence.scenario = scenario};
    struct ledger ledger = {.scenario = scenario};
    struct sink_tee tee = {ledger_sink(&ledger), checked_history_sink(&whole)};
    if (!check_runs(scenario, &(struct playing){0}, 1, sink_tee(&tee)))
        return;
    if (checks & BIT(CHECK_WINDOW_OF_PIPE))
        check_window_of_pipe(scenario);
    if (checks & BIT(CHECK_WINDOW_OF_FILE))
        check_window_of_file(scenario);
    if (checks & BIT(CHECK_REBOOT))
        check_reboot(scenario, &whole.history);
}

static void check_outputs(const struct scenario *scenario, uint64_t checks)
{
    int result;
    struct outputs *live = run(scenario, ROUTE_LIVE, &result);
    if (checks & BIT(CHECK_SYNTAX))
        outputs_check_syntax(live);
    if (checks & BIT(CHECK_SNAPSHOT))
        require_same(scenario, ROUTE_SNAPSHOT, live, result);
    if (checks & BIT(CHECK_SHUFFLED))
        require_same(scenario, ROUTE_SHUFFLED, live, result);
    if (checks & BIT(CHECK_TRUE_END) && result == 0)
        require_true_end(scenario, outputs_product(live, PRODUCT_TRACE));
    outputs_free(live);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct scenario *scenario = scenario_new(fuzz_input(data, size));
    uint64_t checks = checks_due(fuzz_input(data, size), CHECK_COUNT, TURNS);
    check_history(scenario, checks);
    if (checks >= BIT(CHECK_SYNTAX))
        check_outputs(scenario, checks);
    scenario_free(scenario);
    return 0;
}
