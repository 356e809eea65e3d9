#include "engine/engine.h"

#include "engine/cgroups.h"
#include "engine/file_set.h"
#include "engine/ftrace/tracing.h"
#include "engine/kernel_log.h"
#include "engine/machine.h"
#include "engine/notes.h"
#include "engine/process_table.h"
#include "engine/sources/measured.h"

#include <stdlib.h>

struct engine {
    struct sink sink;
    struct sink counting_sink; // counts kills on their way to `sink`
    struct gap_finder gaps;
    bool has_oom_kills;
    int64_t oom_kills; // the machine's counter
    struct manifest manifest;
    struct engine_stats stats;
    struct process_table *processes;
    struct machine *machine;
    struct tracing *tracing;
    struct cgroups cgroups;
    struct measured measured;
    struct failure *failure;
    struct kernel_log *log;
    const char *offered_data;
    const struct task_parse *offered_parse;
};

static int count_kill(void *context, const struct kill *kill)
{
    struct engine *engine = context;
    engine->stats.kills++;
    return engine->sink.kill ? engine->sink.kill(engine->sink.context, kill) : 0;
}

struct engine *engine_new(struct sink sink, struct failure *failure)
{
    struct engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return NULL;
    engine->sink = sink;
    engine->failure = failure;
    engine->counting_sink = (struct sink){.kill = count_kill, .context = engine};
    engine->processes = process_table_new(&engine->manifest, failure);
    engine->machine = machine_new();
    engine->tracing = tracing_new((struct tracing_context){
        &engine->manifest, engine->processes, &engine->sink, &engine->stats.ftrace, failure});
    engine->log = kernel_log_new(&engine->manifest, &engine->counting_sink);
    if (engine->processes && engine->machine && engine->tracing && engine->log)
        return engine;
    engine_free(engine);
    return NULL;
}

void engine_free(struct engine *engine)
{
    if (!engine)
        return;
    kernel_log_free(engine->log);
    cgroups_done(&engine->cgroups);
    measured_done(&engine->measured);
    tracing_free(engine->tracing);
    machine_free(engine->machine);
    process_table_free(engine->processes);
    free(engine);
}

static int take_manifest(void *context, const struct manifest *manifest)
{
    struct engine *engine = context;
    gap_finder_take_manifest(&engine->gaps, &engine->manifest, manifest);
    engine->manifest = *manifest;
    if (manifest->foreign)
        engine->manifest.trace_level = TRACE_LEVEL_NEWEST;
    return engine->sink.manifest ? engine->sink.manifest(engine->sink.context, &engine->manifest)
                                 : 0;
}

static int take_file(void *context, const struct file_id *id, struct slice bytes)
{
    struct engine *engine = context;
    enum file_scope scope = file_kinds[id->kind].scope;
    struct parse_error error = {0};
    int result;
    if (file_kinds[id->kind].max_bytes == 0)
        return 0; // a folder
    if (scope == SCOPE_LOG)
        return kernel_log_file(engine->log, id->kind, bytes);
    if (scope == SCOPE_CGROUP)
        result = cgroups_file(&engine->cgroups, id, bytes, engine->failure, &error);
    else if (measured_has_kind(id->kind))
        result = measured_file(&engine->measured, id->kind, bytes, &error);
    else if (scope == SCOPE_FTRACE)
        result = tracing_file(engine->tracing, id, bytes, &error);
    else if (scope == SCOPE_MACHINE)
        result = machine_file(engine->machine, &engine->manifest, id->kind, bytes, &error);
    else
        result = process_table_file(
            engine->processes, id, bytes,
            bytes.data == engine->offered_data ? engine->offered_parse : NULL, &error);
    if (result != -EINVAL)
        return result;

    if (engine->stats.malformed_files++ == 0) {
        file_id_format(id, engine->stats.first_malformed_path);
        engine->stats.first_malformed_error = error;
    }
    return 0;
}

static void count_read_error(struct engine_stats *stats, const struct frame_note *note)
{
    if (note->value == LINUX_EPERM || note->value == LINUX_EACCES) {
        stats->denied[note->id.kind]++;
        return;
    }
    if (stats->unreadable_files++ == 0) {
        file_id_format(&note->id, stats->first_unreadable_path);
        stats->first_unreadable_error = (int)MIN(note->value, INT16_MAX);
    }
}

static int take_note(struct engine *engine, const struct frame_note *note)
{
    enum file_scope scope = file_kinds[note->id.kind].scope;
    if (note->kind == NOTE_GAP)
        return 0;
    if (note->kind == NOTE_ERROR)
        count_read_error(&engine->stats, note);
    if (scope == SCOPE_PROCESS || scope == SCOPE_THREAD || scope == SCOPE_DESCRIPTOR)
        return process_table_note(engine->processes, note);
    if (scope == SCOPE_CGROUP)
        cgroups_note(&engine->cgroups, note, &engine->manifest);
    else if (measured_has_kind(note->id.kind))
        file_set_take_note(&engine->measured.files, note, &engine->manifest);
    else if (scope == SCOPE_MACHINE)
        machine_note(engine->machine, note, &engine->manifest);
    return 0;
}

static void count_risen_kill_counters(struct engine *engine, const struct frame_changes *sample)
{
    for (size_t i = 0; i < sample->machine.counter_count; i++) {
        const struct machine_counter *counter = &sample->machine.counters[i];
        if (counter->metric != METRIC_MACHINE_OOM_KILL)
            continue;
        engine->stats.kills += engine->has_oom_kills && counter->value > engine->oom_kills;
        engine->has_oom_kills = true;
        engine->oom_kills = counter->value;
    }
    for (size_t i = 0; i < sample->cgroups.changed_count; i++) {
        const struct cgroup *cgroup = sample->cgroups.changed[i];
        engine->stats.kills +=
            !cgroup->announce &&
            (metric_has_changed(&cgroup->counters, METRIC_CGROUP_EVENTS_OOM_KILL) ||
             metric_has_changed(&cgroup->counters, METRIC_CGROUP_LOCAL_OOM_KILL));
    }
}

static int tell_gap(struct engine *engine, const struct frame *frame)
{
    struct gap gap;
    if (!gap_finder_take_frame(&engine->gaps, &engine->manifest, frame, &gap))
        return 0;
    int result = 0;
    if (gap.cause == GAP_REBOOT && frame->kind == FRAME_KEY) {
        process_table_end_all(engine->processes);
        result = tracing_restart(engine->tracing);
    }
    return result == 0 && engine->sink.gap ? engine->sink.gap(engine->sink.context, &gap) : result;
}

static void count_frame(struct engine_stats *stats, const struct frame_changes *sample)
{
    stats->frames++;
    stats->samples += sample->frame->kind != FRAME_EXTRA;
    stats->skipped_ticks += sample->frame->skipped_ticks;
    stats->live_processes = sample->processes->count;
    for (size_t i = 0; i < sample->changed_count; i++)
        stats->processes += sample->changed[i]->is_new;
}

static int commit(void *context, const struct frame *frame)
{
    struct engine *engine = context;
    struct frame_changes sample = {.frame = frame, .kill_sources = kernel_log_sources(engine->log)};
    if (engine->manifest.kernel_log)
        sample.kill_sources |= 1U << KILL_SOURCE_KERNEL_LOG;
    tracing_describe(engine->tracing, &sample);
    uint64_t traced_kills = engine->stats.ftrace.kills;
    int result = tell_gap(engine, frame);
    for (size_t i = 0; i < frame->note_count && result == 0; i++)
        result = take_note(engine, &frame->notes[i]);
    if (result == 0)
        result = process_table_commit(engine->processes, &sample);
    if (result == 0)
        result =
            machine_commit(engine->machine, engine->manifest.trace_level, frame, &sample.machine);
    if (result == 0)
        result = cgroups_commit(&engine->cgroups, frame, &engine->manifest, &sample.cgroups);
    measured_commit(&engine->measured, frame, &sample.mounts, &sample.command);
    if (result == 0 && engine->sink.sample)
        result = engine->sink.sample(engine->sink.context, &sample);
    if (result == 0)
        result = cgroups_tell_kills(&engine->cgroups, frame, &engine->counting_sink);
    if (result == 0)
        result = kernel_log_commit(engine->log, frame);
    if (result == 0)
        result = tracing_commit(engine->tracing, &sample);
    if (result == 0) {
        count_frame(&engine->stats, &sample);
        count_risen_kill_counters(engine, &sample);
        engine->stats.kills += engine->stats.ftrace.kills - traced_kills;
    }
    process_table_end_frame(engine->processes);
    cgroups_end_frame(&engine->cgroups);
    return result;
}

static void abort_frame(void *context)
{
    struct engine *engine = context;
    process_table_end_frame(engine->processes);
    cgroups_end_frame(&engine->cgroups);
    measured_abort(&engine->measured);
    machine_abort(engine->machine);
    tracing_abort(engine->tracing);
    kernel_log_abort(engine->log);
}

struct frame_consumer engine_consumer(struct engine *engine)
{
    return (struct frame_consumer){take_manifest, take_file, commit, abort_frame, engine};
}

void engine_offer_parse(struct engine *engine, const char *data, const struct task_parse *parse)
{
    engine->offered_data = data;
    engine->offered_parse = parse;
}

int engine_finish(struct engine *engine)
{
    int result = tracing_finish(engine->tracing);
    return result == 0 && engine->sink.finish ? engine->sink.finish(engine->sink.context) : result;
}

const struct engine_stats *engine_stats(const struct engine *engine)
{
    return &engine->stats;
}

struct demands engine_demands(const struct engine *engine)
{
    return tracing_demands(engine->tracing);
}
