#include "cli/record/recorder.h"

#include "cli/message.h"
#include "sampler/host.h"
#include "sampler/redact.h"

// An event gets its time a moment before a reader can see it.
#define WATERMARK_MARGIN_NS NS_PER_MS

static int refusal(const struct failure *failure, int error)
{
    int status = message_failure(failure, error);
    return error == -EINVAL ? EXIT_USAGE : status;
}

int recorder_open(struct recorder *recorder, struct plan *plan, struct failure *failure)
{
    *recorder = (struct recorder){.plan = plan, .to.trace = OUTPUT_FILE_INIT};
    recorder->consumer = destinations_consumer(&recorder->to);
    int result = sampler_new(&plan->sampler, &plan->manifest, recorder->consumer, failure,
                             &recorder->sampler);
    if (result == 0 && plan->tracefs.events)
        result = tracefs_open(&plan->tracefs, failure, &recorder->tracefs);
    if (result < 0)
        return refusal(failure, result);

    host_describe(&plan->manifest, sampler_is_live(recorder->sampler));
    if (plan->manifest.redact)
        redact_manifest(&plan->manifest);
    int status = destinations_open(&recorder->to, plan, failure);
    if (status != EXIT_DONE)
        return status;
    result = recorder->consumer.manifest(recorder->consumer.context, &plan->manifest);
    return result < 0 ? message_failure(failure, result) : EXIT_DONE;
}

void recorder_done(struct recorder *recorder)
{
    tracefs_free(recorder->tracefs);
    sampler_free(recorder->sampler);
    destinations_done(&recorder->to);
}

static struct frame begin_frame(enum frame_kind kind)
{
    return (struct frame){
        .kind = kind, .start_ns = host_boottime_ns(), .realtime_ns = host_realtime_ns()};
}

static int commit(struct recorder *recorder, struct frame *frame)
{
    frame->number = recorder->frames++;
    frame->end_ns = host_boottime_ns();
    frame->watermark_ns = recorder->watermark_ns;
    return recorder->consumer.commit(recorder->consumer.context, frame);
}

int recorder_sample(struct recorder *recorder, uint64_t skipped_ticks)
{
    bool is_key = recorder->samples++ % recorder->plan->manifest.keyframe_every == 0;
    struct frame frame = begin_frame(is_key ? FRAME_KEY : FRAME_DELTA);
    int result = sampler_list(recorder->sampler, is_key);
    // A process reported from before its own task_newtask event would be two in Perfetto.
    if (recorder->tracefs)
        frame = begin_frame(frame.kind);
    frame.skipped_ticks = skipped_ticks;

    if (result == 0 && is_key && recorder->to.store)
        result = snapshot_output_begin_key_frame(recorder->to.store, frame.start_ns);
    if (result == 0 && is_key && recorder->tracefs)
        result = tracefs_describe(recorder->tracefs, &recorder->consumer);
    if (result == 0)
        result = sampler_scan(recorder->sampler, &frame);
    return result < 0 ? result : commit(recorder, &frame);
}

static int serve_demands(struct recorder *recorder)
{
    struct demands demands = engine_demands(recorder->to.engine);
    if (demands.count == 0 || !recorder->plan->on_demand)
        return 0;
    struct frame frame = begin_frame(FRAME_EXTRA);
    int result = sampler_serve(recorder->sampler, demands, &frame);
    return result < 0 ? result : commit(recorder, &frame);
}

int recorder_drain(struct recorder *recorder)
{
    struct frame frame = begin_frame(FRAME_EXTRA);
    bool emptied = false;
    int cpus = tracefs_drain(recorder->tracefs, &recorder->consumer, &emptied);
    int result = cpus > 0 ? commit(recorder, &frame) : cpus;
    // Raised only now, so that the tracker meets these events after the files they call for.
    if (emptied && frame.start_ns > WATERMARK_MARGIN_NS)
        recorder->watermark_ns = frame.start_ns - WATERMARK_MARGIN_NS;
    if (result == 0 && cpus > 0)
        result = serve_demands(recorder);
    return result < 0 ? result : !emptied;
}

static int conclude_ftrace(struct recorder *recorder)
{
    int result = tracefs_stop(recorder->tracefs);
    if (result < 0)
        return result;
    do {
        result = recorder_drain(recorder);
    } while (result > 0);

    struct frame frame = begin_frame(FRAME_EXTRA);
    recorder->watermark_ns = frame.start_ns;
    if (result == 0)
        result = tracefs_conclude(recorder->tracefs, &recorder->consumer);
    return result < 0 ? result : commit(recorder, &frame);
}

int recorder_finish(struct recorder *recorder)
{
    int result = recorder->tracefs ? conclude_ftrace(recorder) : 0;
    return result < 0 ? result : destinations_finish(&recorder->to);
}
