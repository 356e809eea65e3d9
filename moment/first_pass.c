#include "moment/first_pass.h"

#include "engine/engine.h"
#include "engine/sink_tee.h"
#include "frame/commits.h"
#include "frame/tee.h"
#include "history/history.h"
#include "moment/landmarks.h"
#include "moment/narrowing.h"
#include "snapshot/read/reader.h"

#include <stdlib.h>

// By then every source has had its say about a kill.
#define SAMPLES_AFTER_KILL 8

struct measuring {
    struct extent *extent;
    struct manifest manifest;
};

static int keep_manifest(void *context, const struct manifest *manifest)
{
    ((struct measuring *)context)->manifest = *manifest;
    return 0;
}

static int measure_frame(void *context, const struct frame *frame)
{
    struct measuring *measuring = context;
    return extent_add(measuring->extent, &measuring->manifest, frame);
}

static struct frame_consumer measuring_consumer(struct measuring *measuring)
{
    struct frame_consumer consumer = frame_consumer_of_commits(measure_frame, measuring);
    consumer.manifest = keep_manifest;
    return consumer;
}

// Between a boot's ends, only the frames themselves tell when the wall clock was set.
static int measure_snapshots(const struct first_pass *pass, struct inputs *inputs,
                             struct extent *extent)
{
    struct measuring measuring = {.extent = extent};
    struct frame_consumer consumer = measuring_consumer(&measuring);
    int result = reader_skim(inputs_reader(inputs), &consumer);
    if (result < 0 || !extent->clock_was_set || !pass->wants_wall_clock)
        return result;
    extent_done(extent);
    return inputs_rehearse(inputs, NULL, 0, &consumer);
}

// The report's own rules say what a kill and the peak are.
struct search {
    struct history history;
    struct narrowing narrowing;
    struct sink_tee sinks;
    struct failure unheard;
    struct engine *engine;
    struct measuring measuring;
    uint64_t last_event_ns;
    unsigned samples_after_kill;
};

static void search_free(struct search **search)
{
    if (!*search)
        return;
    engine_free((*search)->engine);
    narrowing_done(&(*search)->narrowing);
    history_done(&(*search)->history);
    free(*search);
}

static int note_events(void *context, const struct ftrace_batch *batch)
{
    struct search *search = context;
    for (size_t i = 0; i < batch->event_count; i++)
        search->last_event_ns = MAX(search->last_event_ns, batch->events[i].ts_ns);
    return 0;
}

static int stop_after_kill(void *context, const struct frame *frame)
{
    struct search *search = context;
    search->samples_after_kill +=
        search->history.kills.entries.count > 0 && frame->kind != FRAME_EXTRA;
    return search->samples_after_kill > SAMPLES_AFTER_KILL ? -ECANCELED : 0;
}

// A trace's frames are chunks of events, and say little about when it began and ended.
static void fit_to_events(const struct search *search, struct extent *extent)
{
    const struct history *history = &search->history;
    if (history->started) {
        extent->first_ns = time_signed(history->span.start_ns);
        extent->last_ns = MAX(extent->last_ns, time_signed(history->span.end_ns));
    }
    extent->last_ns = MAX(extent->last_ns, time_signed(search->last_event_ns));
}

// Finds the landmarks among what `filter` lets through, and measures `extent` unless that is NULL.
static int read_through(struct first_pass *pass, struct inputs *inputs, const struct filter *filter,
                        struct extent *extent)
{
    CLEANUP(search_free) struct search *search = calloc(1, sizeof *search);
    if (!search)
        return -ENOMEM;
    search->narrowing.next = history_sink(&search->history);
    search->narrowing.filtered.filter = filter;
    search->sinks = (struct sink_tee){narrowing_sink(&search->narrowing),
                                      {.ftrace = extent ? note_events : NULL, .context = search}};
    search->engine = engine_new(sink_tee(&search->sinks), &search->unheard);
    if (!search->engine)
        return -ENOMEM;

    struct frame_tee frames = {0};
    frame_tee_add(&frames, engine_consumer(search->engine));
    search->measuring.extent = extent;
    if (extent)
        frame_tee_add(&frames, measuring_consumer(&search->measuring));
    else if (!pass->wants_peak)
        frame_tee_add(&frames, frame_consumer_of_commits(stop_after_kill, search));
    struct frame_consumer consumer = frame_tee_consumer(&frames);
    int result = inputs_rehearse(inputs, NULL, 0, &consumer);
    if (result < 0 || engine_stats(search->engine)->frames == 0)
        return result;
    result = engine_finish(search->engine);
    pass->landmarks = history_landmarks(&search->history);
    if (extent)
        fit_to_events(search, extent);
    return result == -ENOMEM ? result : 0;
}

int first_pass_run(struct first_pass *pass, struct inputs *inputs, struct extent *extent)
{
    // Foreign input begins with its first event, whoever's that is.
    bool is_foreign = !inputs_reader(inputs);
    int result = is_foreign ? read_through(pass, inputs, &(struct filter){0}, extent)
                            : measure_snapshots(pass, inputs, extent);
    bool has_landmarks = is_foreign && filter_is_empty(pass->filter);
    return result == 0 && (pass->wants_kill || pass->wants_peak) && !has_landmarks
               ? read_through(pass, inputs, pass->filter, NULL)
               : result;
}
