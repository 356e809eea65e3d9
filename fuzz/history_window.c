#include "fuzz/history_window.h"

#include "base/io.h"
#include "engine/engine.h"
#include "engine/sink_tee.h"
#include "frame/commits.h"
#include "frame/tee.h"
#include "fuzz/harness.h"
#include "fuzz/history_ledger.h"
#include "fuzz/history_play.h"
#include "fuzz/history_properties.h"
#include "moment/window_frames.h"

#include <sys/mman.h>
#include <unistd.h>

// The whole is played alongside the window, always up to the frame that the window has just had.
struct comparison {
    struct ledger ledger;
    struct checked_history part;
    struct history whole;
    struct frame_consumer to_whole;
    const struct made_frame *next_of_whole;
};

static int compare(void *context, const struct frame *frame)
{
    (void)frame;
    struct comparison *comparison = context;
    const struct made_frame *made = comparison->ledger.made;
    if (!made)
        return 0;
    while (comparison->next_of_whole <= made)
        REQUIRE(made_frame_play(comparison->next_of_whole++, &(uint64_t){0},
                                comparison->to_whole) == 0);
    // A history leaves what an extra frame says of the machine until the next sample.
    // No recorder gives a cgroup another path without sending all of its files again.
    if (made->frame.kind != FRAME_EXTRA &&
        !comparison->ledger.scenario->unchecked_kinds[FILE_CGROUP_PATH])
        require_same_end(&comparison->whole, &comparison->part.history);
    return 0;
}

struct span {
    uint64_t origin_ns; // 0 if every frame was aborted
    uint64_t from_ns;
    uint64_t to_ns;
};

static struct span span_of(const struct scenario *scenario)
{
    REQUIRE(scenario->frame_count > 0);
    uint64_t origin_ns = 0;
    for (size_t i = scenario->frame_count; i-- > 0;)
        if (!scenario->frames[i].is_aborted)
            origin_ns = scenario->frames[i].frame.start_ns;
    uint64_t ends_ns[2];
    for (size_t i = 0; i < COUNT_OF(ends_ns); i++) {
        struct window_end end = scenario->window[i];
        int64_t frame_ns =
            (int64_t)scenario->frames[end.frame % scenario->frame_count].frame.start_ns;
        ends_ns[i] = (uint64_t)MAX(frame_ns + end.offset_ns, (int64_t)origin_ns);
    }
    return (struct span){origin_ns, MIN(ends_ns[0], ends_ns[1]), MAX(ends_ns[0], ends_ns[1])};
}

// Sets the frames that the ledger must be told of, and gives whether any lies in the span.
static bool expect_frames(struct ledger *ledger, struct span span)
{
    const struct scenario *scenario = ledger->scenario;
    bool has_any = false;
    for (size_t i = 0; i < scenario->frame_count; i++) {
        const struct frame *frame = &scenario->frames[i].frame;
        bool is_extra = frame->kind == FRAME_EXTRA;
        uint64_t last_ns = is_extra ? frame->end_ns - 1 : frame->start_ns;
        if (scenario->frames[i].is_aborted || last_ns < span.from_ns ||
            frame->start_ns > span.to_ns)
            continue;
        // A foreign window makes its first sample out of such a frame.
        if (!has_any) {
            ledger->has_opened = is_extra && scenario->manifest.foreign;
            ledger->next_frame = i + ledger->has_opened;
        }
        ledger->end_frame = i + 1;
        has_any = true;
    }
    return has_any;
}

static struct given_time time_after_start(uint64_t offset_ns)
{
    return (struct given_time){"TIME", {.kind = TIME_AFTER_START, .offset_ns = (int64_t)offset_ns}};
}

static int play_pipe(const struct scenario *scenario, struct window_frames *frames)
{
    return scenario_play(scenario, (struct playing){0}, window_frames_consumer(frames));
}

static int play_file(const struct scenario *scenario, struct window_frames *frames)
{
    CLEANUP(buffer_done) struct buffer snapshot = {0};
    scenario_write(scenario, &snapshot);
    CLEANUP(fd_close) int fd = memfd_create("snapshot", MFD_CLOEXEC);
    REQUIRE(fd >= 0 && write(fd, snapshot.data, snapshot.size) == (ssize_t)snapshot.size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);

    const char *paths[] = {path};
    const struct input_options options = {0};
    CLEANUP(inputs_close) struct inputs *inputs = NULL;
    REQUIRE(inputs_open(paths, 1, &options, frames->failure, &inputs) == 0);
    int result = window_find(frames->window, inputs, frames->failure);
    struct frame_consumer consumer = window_frames_consumer(frames);
    return result < 0 ? result : inputs_play(inputs, &consumer);
}

static void check_window(const struct scenario *scenario,
                         int (*play)(const struct scenario *, struct window_frames *))
{
    struct span span = span_of(scenario);
    if (span.origin_ns == 0)
        return;
    struct comparison comparison = {.ledger = {.scenario = scenario, .is_window = true},
                                    .part.evidence.scenario = scenario,
                                    .next_of_whole = scenario->frames};
    bool has_frames = expect_frames(&comparison.ledger, span);
    struct failure failure = {0};
    struct sink_tee sinks = {ledger_sink(&comparison.ledger),
                             checked_history_sink(&comparison.part)};
    struct engine *part = engine_new(sink_tee(&sinks), &failure);
    struct engine *whole = engine_new(history_sink(&comparison.whole), &failure);
    REQUIRE(part && whole);
    comparison.to_whole = engine_consumer(whole);
    REQUIRE(comparison.to_whole.manifest(whole, &scenario->manifest) == 0);
    struct frame_tee tee = {0};
    frame_tee_add(&tee, engine_consumer(part));
    frame_tee_add(&tee, frame_consumer_of_commits(compare, &comparison));

    struct window_request request = {.from = time_after_start(span.from_ns - span.origin_ns),
                                     .to = time_after_start(span.to_ns - span.origin_ns)};
    CLEANUP(window_done) struct window window = {.request = &request};
    CLEANUP(window_frames_done)
    struct window_frames frames = {
        .window = &window, .next = frame_tee_consumer(&tee), .failure = &failure};
    int result = play(scenario, &frames);
    REQUIRE(result == 0 || result == WINDOW_OVER || (result == ERROR_NO_SUCH_TIME && !has_frames));
    REQUIRE(comparison.ledger.next_frame == comparison.ledger.end_frame);
    REQUIRE(engine_stats(part)->frames == 0 || engine_finish(part) == 0);

    engine_free(whole);
    engine_free(part);
    history_done(&comparison.whole);
    checked_history_done(&comparison.part);
}

void check_window_of_pipe(const struct scenario *scenario)
{
    check_window(scenario, play_pipe);
}

void check_window_of_file(const struct scenario *scenario)
{
    check_window(scenario, play_file);
}
