#include "fuzz/history_builder.h"

#include "fuzz/history_script.h"
#include "fuzz/history_steps.h"

#include <xxhash.h>

#define MAX_SCRIPT_BYTES (16 * KIB) // so that no file can pass its limit

static void add_note(struct made_frame *made, enum note_kind kind, struct file_id id,
                     uint64_t value)
{
    REQUIRE(LIST_PUSH(&made->notes, (struct frame_note){kind, id, value}) == 0);
}

// Notes that a task is gone, and forgets its files so that those of its successor are all sent.
static void end_task(struct builder *builder, struct made_frame *made, struct file_id task)
{
    add_note(made, NOTE_GONE, task, 0);
    IDMAP_FOR_EACH (struct made_file, file, &builder->sent.map)
        if (file->id.pid == task.pid &&
            (task.kind == FILE_PROCESS ||
             (file_kinds[file->id.kind].scope == SCOPE_THREAD && file->id.number == task.number)))
            made_files_remove(&builder->sent, file);
}

static void note_tasks(struct builder *builder, struct made_frame *made)
{
    for (int32_t pid = 1; pid <= MODEL_PROCESSES; pid++) {
        const struct model_process *now = process_of(builder, (uint64_t)pid);
        const struct model_process *before = &builder->sent_model.processes[pid - 1];
        bool is_same = now->threads[0].start_ticks == before->threads[0].start_ticks &&
                       (now->is_unchecked || !before->is_unchecked);
        if (!is_same && made->frame.kind != FRAME_KEY)
            end_task(builder, made, (struct file_id){.kind = FILE_PROCESS, .pid = pid});
        for (size_t i = 1; i < MODEL_THREADS && is_same; i++)
            if (before->threads[i].start_ticks &&
                before->threads[i].start_ticks != now->threads[i].start_ticks)
                end_task(builder, made, (struct file_id){FILE_THREAD, pid, model_tid(pid, i), {0}});
        if (now->state != MODEL_ABSENT && builder->scenario->manifest.fds)
            add_note(made, NOTE_ENTRIES, (struct file_id){.kind = FILE_FD_FOLDER, .pid = pid},
                     model_descriptor_count(now));
    }
}

static void add_proc_files(struct builder *builder, struct made_frame *made)
{
    bool sends_all = made->frame.kind == FRAME_KEY || made->frame.complete;
    struct made_files now = {0};
    model_print(&builder->model, &builder->scenario->manifest, &now);
    made_files_overlay(&now, &builder->overlay);
    note_tasks(builder, made);

    IDMAP_FOR_EACH (const struct made_file, file, &builder->sent.map)
        if (!sends_all && !made_files_find(&now, file->id))
            add_note(made, NOTE_GONE, file->id, 0);
    IDMAP_FOR_EACH (const struct made_file, file, &now.map) {
        const struct made_file *sent = made_files_find(&builder->sent, file->id);
        struct slice bytes = buffer_slice(&file->bytes);
        if (sends_all || !sent || !slice_equals(bytes, buffer_slice(&sent->bytes)))
            REQUIRE(buffer_assign(&made_files_obtain(&made->files, file->id)->bytes, bytes) == 0);
    }
    made_files_done(&builder->sent);
    builder->sent = now;
    builder->sent_model = builder->model;
}

void step_sample(struct builder *builder, struct slice line)
{
    struct scenario *scenario = builder->scenario;
    if (scenario->frame_count == SCENARIO_MAX_FRAMES)
        return;
    struct made_frame *made = &scenario->frames[scenario->frame_count++];
    char kind = script_letter(&line);
    uint64_t lag_ns = script_number(&line) * NS_PER_US;
    bool is_key = kind == 'k' || builder->needs_key;
    bool is_extra = !is_key && (kind == 'e' || kind == 'o');
    builder->now_ns += is_extra ? NS_PER_MS : NS_PER_S;
    made->is_aborted = builder->needs_key = kind == 'a';
    made->frame = (struct frame){
        .kind = is_key     ? FRAME_KEY
                : is_extra ? FRAME_EXTRA
                           : FRAME_DELTA,
        .number = builder->next_number,
        .start_ns = builder->now_ns,
        .end_ns = builder->now_ns + NS_PER_US,
        .realtime_ns = builder->now_ns + 1700000000 * NS_PER_S,
        .watermark_ns = builder->now_ns - MIN(lag_ns, builder->now_ns),
        .skipped_ticks = lag_ns > NS_PER_S,
        .complete = !is_key && kind == 'c',
    };

    tracer_drain(&builder->tracer, is_key);
    made->files = builder->tracer.pending;
    builder->tracer.pending = (struct made_files){0};
    made->logged_kills = builder->logged_kills;
    builder->logged_kills = (victim_list){0};
    if (is_key || kind != 'e') {
        add_proc_files(builder, made);
        for (size_t i = 0; i < builder->notes.count; i++)
            REQUIRE(LIST_PUSH(&made->notes, builder->notes.items[i]) == 0);
        builder->notes.count = 0;
    }
    made->model = builder->sent_model;
    made->frame.notes = made->notes.items;
    made->frame.note_count = made->notes.count;
    // An aborted frame without files leaves nothing in a snapshot, not even its number.
    builder->next_number += !made->is_aborted || made->files.map.count > 0;
}

// For a script that names none: at any two frames, or a nanosecond beside them.
static void choose_window(struct scenario *scenario, struct slice script)
{
    for (size_t i = 0; i < COUNT_OF(scenario->window); i++) {
        uint64_t hash = XXH3_64bits_withSeed(script.data, script.size, i);
        scenario->window[i] = (struct window_end){hash / 3, (int64_t)(hash % 3) - 1};
    }
}

struct scenario *scenario_new(struct slice script)
{
    struct scenario *scenario = calloc(1, sizeof *scenario);
    struct builder *builder = calloc(1, sizeof *builder);
    REQUIRE(scenario && builder);
    scenario->builder = builder;
    scenario->manifest = (struct manifest){.ticks_per_s = 100,
                                           .page_bytes = 4096,
                                           .word_bytes = 8,
                                           .cpus = 4,
                                           .interval_ns = NS_PER_S};
    builder->scenario = scenario;
    builder->tracer.manifest = &scenario->manifest;
    builder->needs_key = true;

    script.size = MIN(script.size, MAX_SCRIPT_BYTES);
    choose_window(scenario, script);
    steps_run(builder, script);
    step_sample(builder, SLICE("delta"));
    scenario->kills = builder->model.kills;
    return scenario;
}

void scenario_free(struct scenario *scenario)
{
    for (size_t i = 0; i < scenario->frame_count; i++) {
        made_files_done(&scenario->frames[i].files);
        free(scenario->frames[i].notes.items);
        free(scenario->frames[i].logged_kills.items);
    }
    struct builder *builder = scenario->builder;
    made_files_done(&builder->overlay);
    made_files_done(&builder->sent);
    tracer_done(&builder->tracer);
    free(builder->notes.items);
    free(builder->logged_kills.items);
    free(builder);
    free(scenario);
}
