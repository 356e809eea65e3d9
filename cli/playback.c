#include "cli/playback.h"

#include "base/quantity.h"
#include "cli/losses.h"
#include "cli/message.h"
#include "cli/read_ahead.h"
#include "cli/window_options.h"
#include "engine/sink_tee.h"
#include "frame/boot.h"
#include "frame/commits.h"
#include "frame/tee.h"
#include "history/timeline.h"
#include "moment/narrowing.h"
#include "moment/window_frames.h"
#include "snapshot/read/reader.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#define MOST_BOOTS_LISTED 8
#define ONE_BOOT_ADVICE "a trace holds one boot; choose it with --from and --to"

// inputs -> window_frames -> tee -> engine -> narrowing -> the caller's sinks
struct pipeline {
    struct playback *playback;
    struct window_options given;
    struct input_options options;
    struct failure input_failure; // apart from the sinks', since another thread may write it
    struct inputs *inputs;
    struct window window;
    struct window_frames window_frames;
    struct frame_tee frames;
    struct engine *engine;
    struct narrowing narrowing;
    struct sink_tee sinks;
    bool has_boot;
    uint64_t boot_key;
};

static void pipeline_done(struct pipeline *pipeline)
{
    engine_free(pipeline->engine);
    narrowing_done(&pipeline->narrowing);
    window_frames_done(&pipeline->window_frames);
    window_done(&pipeline->window);
    inputs_close(&pipeline->inputs);
    window_options_done(&pipeline->given);
}

static bool has_window(const struct pipeline *pipeline)
{
    return window_request_has_times(&pipeline->given.request);
}

static void show_warning(void *context, const char *message)
{
    (void)context;
    message_warning("%s", message);
}

static void show_progress(void *context, uint64_t done_bytes, uint64_t total_bytes)
{
    const struct pipeline *pipeline = context;
    if (!message_progress_due())
        return;
    uint64_t frames = engine_stats(pipeline->engine)->frames;
    if (total_bytes > 0)
        message_progress("reading: %.0f%%, %" PRIu64 " frames",
                         100.0 * (double)done_bytes / (double)total_bytes, frames);
    else
        message_progress("reading: %s, %" PRIu64 " frames",
                         quantity_format_size((int64_t)done_bytes).text, frames);
}

static int read_options(const struct arguments *arguments, struct pipeline *pipeline)
{
    struct input_options *options = &pipeline->options;
    *options = (struct input_options){.joins_unlike = true,
                                      .warn = show_warning,
                                      .progress = show_progress,
                                      .context = pipeline,
                                      .lacks_end = &pipeline->playback->lacks_end};
    if (!arguments_count(arguments, "clock-ticks", 1, NS_PER_S, &options->ticks_per_s) ||
        !arguments_size(arguments, "page-size", KIB, GIB, &options->page_bytes) ||
        !arguments_duration(arguments, "interval", NS_PER_MS, &options->interval_ns))
        return EXIT_USAGE;
    if (options->page_bytes & (options->page_bytes - 1))
        return usage_error(arguments, "--page-size must be a power of two, such as 4096 or 16k");
    int status = window_options_read(arguments, &pipeline->given);
    options->rereads = window_request_rereads(&pipeline->given.request);
    return status;
}

// libarchive reads a zip's dates as local times, and has no option for that.
static int open_in_utc(struct pipeline *pipeline)
{
    const struct playback *playback = pipeline->playback;
    const char *zone = getenv("TZ");
    CLEANUP(buffer_done) struct buffer saved = {0};
    if ((zone && buffer_printf(&saved, "%s", zone) < 0) || setenv("TZ", "UTC0", 1) < 0)
        return -ENOMEM;
    int result = inputs_open(playback->inputs, playback->input_count, &pipeline->options,
                             &pipeline->input_failure, &pipeline->inputs);
    if ((zone ? setenv("TZ", saved.data, 1) : unsetenv("TZ")) < 0)
        return -ENOMEM;
    tzset();
    return result;
}

static bool has_several_boots(struct inputs *inputs)
{
    const struct reader *reader = inputs_reader(inputs);
    const struct manifest *manifest;
    for (size_t i = 1; reader && (manifest = reader_manifest(reader, i)); i++)
        if (!manifest_is_same_boot(manifest, reader_manifest(reader, 0)))
            return true;
    return false;
}

static int refuse_several_boots(const struct window *window, struct failure *failure)
{
    CLEANUP(buffer_done) struct buffer list = {0};
    const struct extent *extent = &window->extent;
    size_t count = 0;
    int result = 0;
    for (size_t i = 0; i < extent->boots.count && result == 0; i++) {
        const struct extent_boot *boot = &extent->boots.items[i];
        if (boot->last_ns >= window->from_ns && boot->first_ns <= window->to_ns &&
            ++count <= MOST_BOOTS_LISTED)
            result = buffer_printf(&list, "%sboot %zu is %s", count > 1 ? "; " : "", i + 1,
                                   extent_format(extent, boot->first_ns, boot->last_ns).text);
    }
    if (result < 0 || count < 2)
        return result;
    return failure_set(failure, -EINVAL,
                       "snapshots of %zu different boots: " ONE_BOOT_ADVICE ": %s%s", count,
                       list.data, count > MOST_BOOTS_LISTED ? "; and more" : "");
}

// Comes before the engine has a manifest. A pipe shows its boots only here.
static int begin_part(void *context, const struct manifest *manifest)
{
    struct pipeline *pipeline = context;
    struct playback *playback = pipeline->playback;
    uint64_t key = manifest_boot_key(manifest);
    if (pipeline->has_boot && key != pipeline->boot_key && playback->takes_one_boot)
        return failure_set(playback->failure, -EINVAL, "another boot follows: " ONE_BOOT_ADVICE);
    pipeline->has_boot = true;
    pipeline->boot_key = key;
    return 0;
}

// Comes before the engine has a frame. Of a pipe, the start is not known any earlier.
static int begin_frame(void *context, const struct frame *frame)
{
    (void)frame;
    const struct pipeline *pipeline = context;
    const struct playback *playback = pipeline->playback;
    const struct extent *extent = &pipeline->window.extent;
    if (has_window(pipeline) && playback->set_origin && engine_stats(pipeline->engine)->frames == 0)
        playback->set_origin(playback->context, (uint64_t)extent->first_ns,
                             extent_shift_ns(extent, &pipeline->window_frames.manifest));
    return 0;
}

static int connect_parts(struct pipeline *pipeline)
{
    struct playback *playback = pipeline->playback;
    pipeline->window.request = &pipeline->given.request;
    pipeline->sinks.first = playback->sink;
    if (playback->second_sink)
        pipeline->sinks.second = *playback->second_sink;
    pipeline->narrowing.next = playback->second_sink ? sink_tee(&pipeline->sinks) : playback->sink;
    pipeline->narrowing.window = has_window(pipeline) ? &pipeline->window : NULL;
    pipeline->narrowing.filtered.filter = &pipeline->given.filter;
    pipeline->engine = engine_new(narrowing_sink(&pipeline->narrowing), playback->failure);
    if (!pipeline->engine)
        return -ENOMEM;

    struct frame_consumer before = frame_consumer_of_commits(begin_frame, pipeline);
    before.manifest = begin_part;
    frame_tee_add(&pipeline->frames, before);
    frame_tee_add(&pipeline->frames, engine_consumer(pipeline->engine));
    if (playback->frames)
        frame_tee_add(&pipeline->frames, *playback->frames);
    if (playback->frame_done)
        frame_tee_add(&pipeline->frames,
                      frame_consumer_of_commits(playback->frame_done, playback->context));
    pipeline->window_frames.window = &pipeline->window;
    pipeline->window_frames.next = frame_tee_consumer(&pipeline->frames);
    pipeline->window_frames.failure = playback->failure;
    return 0;
}

static int play_to(struct pipeline *pipeline, const struct frame_consumer *consumer)
{
    // What lies beyond a window's end must not be read, or its troubles would be the window's.
    const struct window_request *request = &pipeline->given.request;
    return request->to.text || request->at.text
               ? inputs_play(pipeline->inputs, consumer)
               : read_ahead_play(pipeline->inputs, &pipeline->options, &pipeline->input_failure,
                                 consumer, pipeline->engine);
}

static int play(struct pipeline *pipeline)
{
    struct failure *failure = pipeline->playback->failure;
    struct window *window = &pipeline->window;
    struct window_frames *frames = &pipeline->window_frames;
    bool must_choose = pipeline->playback->takes_one_boot && has_several_boots(pipeline->inputs);
    int result =
        has_window(pipeline) || must_choose ? window_find(window, pipeline->inputs, failure) : 0;
    if (result == 0 && must_choose)
        result = refuse_several_boots(window, failure);
    if (result < 0)
        return result;
    if (!has_window(pipeline))
        return play_to(pipeline, &frames->next);

    struct frame_consumer consumer = window_frames_consumer(frames);
    result = play_to(pipeline, &consumer);
    if (frames->is_over && result == WINDOW_OVER)
        result = 0;
    bool is_empty = !frames->has_opened && !pipeline->narrowing.has_events;
    return result == 0 && is_empty ? window_refuse_empty(window, failure) : result;
}

static void say_what_narrowing_cost(const struct pipeline *pipeline)
{
    const struct narrowing *narrowing = &pipeline->narrowing;
    if (narrowing->has_traced_memory && inputs_reader(pipeline->inputs) &&
        pipeline->window.from_ns > pipeline->window.extent.first_ns)
        message_warning("rss_stat events before the window were not read: a process's traced "
                        "memory is unknown until it changes, and some events may lack an owner");
    const struct window *window = &pipeline->window;
    uint64_t interval_ns = (uint64_t)window->extent.interval_ns;
    if (interval_ns > 0 && window->early_ns > interval_ns + LONG_GAP_NS)
        message_warning("--at %s lies in a gap: the last sample before it is %s earlier",
                        window->request->at.text, quantity_format_duration(window->early_ns).text);
    if (!filter_is_empty(&pipeline->given.filter) && !narrowing->filtered.has_matched)
        message_warning("no process%s matches %s", has_window(pipeline) ? " in the window" : "",
                        pipeline->given.filter.words.data);
}

int playback_run(const struct arguments *arguments, struct playback *playback)
{
    CLEANUP(pipeline_done) struct pipeline pipeline = {.playback = playback};
    playback->stats = (struct engine_stats){0};
    playback->lacks_end = false;
    int status = read_options(arguments, &pipeline);
    if (status != EXIT_DONE)
        return status;
    int result = connect_parts(&pipeline);
    if (result < 0)
        return message_errno(result);

    result = open_in_utc(&pipeline);
    if (result == 0)
        result = play(&pipeline);
    if (result < 0 && pipeline.input_failure.message[0])
        result = failure_set(playback->failure, result, "%s", pipeline.input_failure.message);
    if (result == ERROR_NO_SUCH_TIME) {
        message_error("%s", playback->failure->message);
        return EXIT_USAGE;
    }
    if (result == 0 || engine_stats(pipeline.engine)->frames > 0) {
        int finished = engine_finish(pipeline.engine);
        result = result < 0 ? result : finished;
    }
    message_progress_end();
    playback->stats = *engine_stats(pipeline.engine);
    losses_warn(&playback->stats);
    if (result < 0)
        return message_failure(playback->failure, result);
    say_what_narrowing_cost(&pipeline);
    return EXIT_DONE;
}
