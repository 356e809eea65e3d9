#include "cli/playback.h"

#include "base/quantity.h"
#include "cli/losses.h"
#include "cli/message.h"
#include "import/input.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#define MAX_ENGINES 2

struct engines {
    struct playback *playback;
    size_t count;
    struct engine *engines[MAX_ENGINES];
    struct frame_consumer consumers[MAX_ENGINES];
};

static void engines_done(struct engines *set)
{
    for (size_t i = 0; i < set->count; i++)
        engine_free(set->engines[i]);
}

static int engines_add(struct engines *set, struct sink sink)
{
    struct engine *engine = engine_new(sink, set->playback->failure);
    if (!engine)
        return -ENOMEM;
    set->engines[set->count] = engine;
    set->consumers[set->count++] = engine_consumer(engine);
    return 0;
}

static int take_manifest(void *context, const struct manifest *manifest)
{
    struct engines *set = context;
    int result = 0;
    for (size_t i = 0; i < set->count && result == 0; i++)
        result = set->consumers[i].manifest(set->engines[i], manifest);
    return result;
}

static int take_file(void *context, const struct file_id *id, struct slice bytes)
{
    struct engines *set = context;
    int result = 0;
    for (size_t i = 0; i < set->count && result == 0; i++)
        result = set->consumers[i].file(set->engines[i], id, bytes);
    return result;
}

static int commit(void *context, const struct frame *frame)
{
    struct engines *set = context;
    struct playback *playback = set->playback;
    int result = 0;
    for (size_t i = 0; i < set->count && result == 0; i++)
        result = set->consumers[i].commit(set->engines[i], frame);
    return result == 0 && playback->frame_done ? playback->frame_done(playback->context, frame)
                                               : result;
}

static void abort_frame(void *context)
{
    struct engines *set = context;
    for (size_t i = 0; i < set->count; i++)
        set->consumers[i].abort(set->engines[i]);
}

static void show_warning(void *context, const char *message)
{
    (void)context;
    message_warning("%s", message);
}

static void show_progress(void *context, uint64_t done_bytes, uint64_t total_bytes)
{
    const struct engines *set = context;
    if (!message_progress_due())
        return;
    uint64_t frames = engine_stats(set->engines[0])->frames;
    if (total_bytes > 0)
        message_progress("reading: %.0f%%, %" PRIu64 " frames",
                         100.0 * (double)done_bytes / (double)total_bytes, frames);
    else
        message_progress("reading: %s, %" PRIu64 " frames",
                         quantity_format_size((int64_t)done_bytes).text, frames);
}

// libarchive reads a zip's dates as local times, and has no option for that.
static int open_in_utc(const struct playback *playback, const struct input_options *options,
                       struct inputs **inputs)
{
    const char *zone = getenv("TZ");
    CLEANUP(buffer_done) struct buffer saved = {0};
    if ((zone && buffer_printf(&saved, "%s", zone) < 0) || setenv("TZ", "UTC0", 1) < 0)
        return -ENOMEM;
    int result =
        inputs_open(playback->inputs, playback->input_count, options, playback->failure, inputs);
    if ((zone ? setenv("TZ", saved.data, 1) : unsetenv("TZ")) < 0)
        return -ENOMEM;
    tzset();
    return result;
}

int playback_run(const struct arguments *arguments, struct playback *playback)
{
    CLEANUP(engines_done) struct engines set = {.playback = playback};
    struct input_options options = {.warn = show_warning,
                                    .progress = show_progress,
                                    .context = &set,
                                    .lacks_end = &playback->lacks_end};
    playback->stats = (struct engine_stats){0};
    playback->lacks_end = false;
    if (!arguments_count(arguments, "clock-ticks", 1, NS_PER_S, &options.ticks_per_s) ||
        !arguments_size(arguments, "page-size", KIB, GIB, &options.page_bytes) ||
        !arguments_duration(arguments, "interval", NS_PER_MS, &options.interval_ns))
        return EXIT_USAGE;
    if (options.page_bytes & (options.page_bytes - 1))
        return usage_error(arguments, "--page-size must be a power of two, such as 4096 or 16k");

    if (engines_add(&set, playback->sink) < 0 ||
        (playback->second_sink && engines_add(&set, *playback->second_sink) < 0))
        return message_errno(-ENOMEM);
    struct frame_consumer consumer = {take_manifest, take_file, commit, abort_frame, &set};
    CLEANUP(inputs_close) struct inputs *inputs = NULL;
    int result = open_in_utc(playback, &options, &inputs);
    if (result == 0)
        result = inputs_play(inputs, &consumer);
    if (result == 0 || engine_stats(set.engines[0])->frames > 0) {
        int finished = engine_finish(set.engines[0]);
        result = result < 0 ? result : finished;
    }
    message_progress_end();
    playback->stats = *engine_stats(set.engines[0]);
    losses_warn(&playback->stats);
    return result < 0 ? message_failure(playback->failure, result) : EXIT_DONE;
}
