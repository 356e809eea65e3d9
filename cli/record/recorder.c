#include "cli/record/recorder.h"

#include "base/io.h"
#include "sampler/host.h"

// An event gets its time a moment before a reader can see it.
#define WATERMARK_MARGIN_NS NS_PER_MS

// A shorter one shows only in `skipped_ticks`, or short intervals would be full of gaps.
#define LEAST_GAP_NS (250 * NS_PER_MS)

int recorder_open(struct recorder *recorder, struct plan *plan, struct failure *failure)
{
    struct manifest *manifest = &plan->manifest;
    *recorder =
        (struct recorder){.plan = plan, .to.trace = plan->trace, .time_use_fd = time_use_open()};
    recorder->redactor.next = destinations_consumer(&recorder->to);
    recorder->sources = sources_new(manifest->redact ? redactor_consumer(&recorder->redactor)
                                                     : recorder->redactor.next);
    if (!recorder->sources)
        return -ENOMEM;
    recorder->consumer = sources_consumer(recorder->sources);
    int result =
        sampler_new(&plan->sampler, manifest, recorder->consumer, failure, &recorder->sampler);
    if (result < 0)
        return result;
    const struct proc_root *root = sampler_root(recorder->sampler);
    result = sources_open(recorder->sources, &plan->sources, &plan->sampler, recorder->sampler,
                          manifest, failure);
    if (result == 0 && plan->tracefs.events)
        result = tracefs_open(&plan->tracefs, root, failure, &recorder->tracefs);
    if (result < 0)
        return result;

    host_describe(manifest, root->live);
    manifest->recorder_pid = (uint64_t)root->self_pid;
    if (manifest->redact)
        redact_manifest(manifest);
    result = destinations_open(&recorder->to, plan, failure);
    if (result == 0)
        result = recorder->consumer.manifest(recorder->consumer.context, manifest);
    return result == -EINVAL ? -EIO : result;
}

void recorder_done(struct recorder *recorder)
{
    if (!recorder->plan)
        return;
    tracefs_free(recorder->tracefs);
    sources_free(recorder->sources);
    sampler_free(recorder->sampler);
    redactor_done(&recorder->redactor);
    destinations_done(&recorder->to);
    fd_close(&recorder->time_use_fd);
}

bool recorder_is_paused(const struct recorder *recorder)
{
    return recorder->to.snapshot && snapshot_output_is_waiting(recorder->to.snapshot);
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

static bool take_missed_events(struct recorder *recorder)
{
    bool missed = recorder->tracefs && tracefs_take_missed(recorder->tracefs);
    recorder->has_missed_events |= missed;
    return missed;
}

// False if there is no gap before the sample that begins now.
static bool find_gap(struct recorder *recorder, struct frame_note *gap)
{
    struct time_use before = recorder->at_last_sample;
    struct time_use *now = &recorder->time_use;
    now->writing_ns = recorder->to.busy_ns;
    time_use_measure(recorder->time_use_fd, now);
    recorder->at_last_sample = *now;

    // A gap has one cause. Skipped ticks show without it, and lost events do not.
    *gap = (struct frame_note){.kind = NOTE_GAP};
    bool lacks_events = take_missed_events(recorder);
    if (recorder->has_lacked_room)
        gap->value = GAP_DISK_FULL;
    else if (lacks_events)
        gap->value = GAP_THROTTLE_REMOVED;
    else if (recorder->skipped_ticks > 0 && now->boottime_ns - before.boottime_ns >= LEAST_GAP_NS)
        gap->value = time_use_blame(&before, now, recorder->plan->manifest.interval_ns);
    else
        return false;
    return recorder->samples > 0;
}

static int begin_key_frame(struct recorder *recorder, const struct frame *frame)
{
    recorder->next_key_sample = recorder->samples + recorder->plan->manifest.keyframe_every;
    int result = recorder->to.snapshot
                     ? snapshot_output_begin_key_frame(recorder->to.snapshot, frame->start_ns)
                     : 0;
    return result == 0 && recorder->tracefs
               ? tracefs_describe(recorder->tracefs, &recorder->consumer)
               : result;
}

static int take_sample(struct recorder *recorder)
{
    // After COMMAND has started, which is not to inherit a raised limit.
    if (recorder->samples == 0 && sampler_root(recorder->sampler)->live)
        held_allow(sampler_held(recorder->sampler), recorder->plan->max_held);
    struct frame_note gap;
    bool has_gap = find_gap(recorder, &gap);
    bool is_key = recorder->samples >= recorder->next_key_sample;
    struct frame frame = begin_frame(FRAME_DELTA);
    int result = sampler_list(recorder->sampler, is_key);
    if (result < 0)
        return result;
    // Processes that begin and end during a shortage are missed. It is told of once.
    if (result == SAMPLER_SHORTAGE && !recorder->is_in_shortage && !has_gap) {
        gap.value = GAP_NO_RESOURCES;
        has_gap = true;
    }
    recorder->is_in_shortage = result == SAMPLER_SHORTAGE;
    // A process reported from before its own task_newtask event would be two in Perfetto.
    if (recorder->tracefs)
        frame = begin_frame(FRAME_DELTA);
    frame.skipped_ticks = recorder->skipped_ticks;
    frame.notes = &gap;
    frame.note_count = has_gap;
    if (is_key && result != SAMPLER_SHORTAGE)
        frame.kind = FRAME_KEY;

    result = frame.kind == FRAME_KEY ? begin_key_frame(recorder, &frame) : 0;
    if (result == 0)
        result = sampler_scan(recorder->sampler, &frame);
    recorder->samples++;
    recorder->skipped_ticks = 0;
    recorder->has_lacked_room = false;
    return result < 0 ? result : commit(recorder, &frame);
}

int recorder_sample(struct recorder *recorder, uint64_t skipped_ticks)
{
    uint64_t start_ns = host_monotonic_ns();
    recorder->skipped_ticks += skipped_ticks;
    int result = recorder->to.snapshot ? snapshot_output_retry(recorder->to.snapshot) : 0;
    if (result == 0 && recorder_is_paused(recorder)) {
        recorder->skipped_ticks++;
        recorder->has_lacked_room = true;
    } else if (result == 0) {
        result = take_sample(recorder);
    }
    recorder->time_use.working_ns += host_monotonic_ns() - start_ns;
    return result;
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
    uint64_t start_ns = host_monotonic_ns();
    struct frame frame = begin_frame(FRAME_EXTRA);
    bool emptied = false;
    int cpus = tracefs_drain(recorder->tracefs, &recorder->consumer, &emptied);
    int result = cpus > 0 ? commit(recorder, &frame) : cpus;
    // Raised only now, so that the tracker meets these events after the files they call for.
    if (emptied && frame.start_ns > WATERMARK_MARGIN_NS)
        recorder->watermark_ns = frame.start_ns - WATERMARK_MARGIN_NS;
    if (result == 0 && cpus > 0)
        result = serve_demands(recorder);
    recorder->time_use.working_ns += host_monotonic_ns() - start_ns;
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
    struct frame_note gap = {.kind = NOTE_GAP, .value = GAP_THROTTLE_REMOVED};
    frame.notes = &gap;
    frame.note_count = take_missed_events(recorder);
    recorder->watermark_ns = frame.start_ns;
    if (result == 0)
        result = tracefs_conclude(recorder->tracefs, &recorder->consumer);
    return result < 0 ? result : commit(recorder, &frame);
}

int recorder_take_kills(struct recorder *recorder)
{
    uint64_t start_ns = host_monotonic_ns();
    struct frame frame = begin_frame(FRAME_EXTRA);
    int result = sources_wake(recorder->sources);
    if (result > 0)
        result = commit(recorder, &frame);
    recorder->time_use.working_ns += host_monotonic_ns() - start_ns;
    return result;
}

int recorder_finish(struct recorder *recorder, const struct wait_outcome *command)
{
    struct frame frame = begin_frame(FRAME_EXTRA);
    int result = sources_conclude(recorder->sources, command);
    if (result > 0)
        result = commit(recorder, &frame);
    if (result == 0 && recorder->tracefs)
        result = conclude_ftrace(recorder);
    return result < 0 ? result : destinations_finish(&recorder->to);
}
