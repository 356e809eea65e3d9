#include "fuzz/history_steps.h"

#include "fuzz/history_cgroups.h"
#include "fuzz/history_script.h"

#define MAX_STEP_NS BIT(48) // so that no time can pass 2^63

static struct model_process *take_process(struct builder *builder, struct slice *line)
{
    return process_of(builder, script_number(line));
}

static void set_name(struct model_process *process, struct slice text)
{
    CLEANUP(buffer_done) struct buffer name = {0};
    script_append_text(&name, text);
    snprintf(process->name, sizeof process->name, "%.*s", (int)name.size,
             name.size ? name.data : "");
}

// What the script wrote or noted under its pid goes with it.
static struct model_process *end_process(struct builder *builder, struct slice *line)
{
    struct model_process *process = take_process(builder, line);
    int32_t pid = (int32_t)(process - builder->model.processes) + 1;
    *process = (struct model_process){.pid = pid};
    IDMAP_FOR_EACH (struct made_file, file, &builder->overlay.map)
        if (file->id.pid == pid)
            made_files_remove(&builder->overlay, file);
    size_t kept = 0;
    for (size_t i = 0; i < builder->notes.count; i++)
        if (builder->notes.items[i].id.pid != pid)
            builder->notes.items[kept++] = builder->notes.items[i];
    builder->notes.count = kept;
    return process;
}

static void step_death(struct builder *builder, struct slice line)
{
    end_process(builder, &line);
}

static void step_birth(struct builder *builder, struct slice line)
{
    struct model_process *process = end_process(builder, &line);
    process->state = slice_starts_with(line, SLICE("kworker")) ? MODEL_KTHREAD : MODEL_RUNNING;
    process->figures[FIGURE_VIRT_KB] = 9000;
    process->figures[FIGURE_ANON_KB] = 700;
    process->figures[FIGURE_FILE_KB] = 300;
    process->threads[0].start_ticks = ++builder->births;
    set_name(process, line);
}

// "PID PARENT"
static void step_fork(struct builder *builder, struct slice line)
{
    struct model_process *child = end_process(builder, &line);
    const struct model_process *parent = take_process(builder, &line);
    if (parent->state != MODEL_RUNNING)
        return;
    int32_t pid = child->pid;
    *child = *parent;
    child->pid = pid;
    child->is_fork = true;
    child->figures[FIGURE_PPID] = (uint64_t)parent->pid;
    child->figures[FIGURE_MINOR_FAULTS] = child->figures[FIGURE_MAJOR_FAULTS] = 0;
    memset(child->threads, 0, sizeof child->threads);
    child->threads[0].start_ticks = ++builder->births;
}

// "PID LOGGED". The process lives on until a step of death. An absent one stands for a victim that
// no sample saw.
static void step_kill(struct builder *builder, struct slice line)
{
    struct model_process *victim = take_process(builder, &line);
    victim->pid = (int32_t)(victim - builder->model.processes) + 1;
    struct buffer *log = NULL;
    if (script_number(&line)) {
        log =
            &made_files_obtain(&builder->tracer.pending, (struct file_id){.kind = FILE_KERNEL_LOG})
                 ->bytes;
        REQUIRE(LIST_PUSH(&builder->logged_kills, *victim) == 0);
    }
    model_kill(&builder->model, victim, builder->now_ns, log);
}

// "PID WAIT_STATUS"
static void step_zombie(struct builder *builder, struct slice line)
{
    struct model_process *process = take_process(builder, &line);
    if (process->state != MODEL_RUNNING)
        return;
    process->state = MODEL_ZOMBIE;
    process->wait_status = (uint16_t)script_number(&line);
}

static void step_rename(struct builder *builder, struct slice line)
{
    struct model_process *process = take_process(builder, &line);
    set_name(process, line);
}

static void step_exec(struct builder *builder, struct slice line)
{
    struct model_process *process = take_process(builder, &line);
    process->execs++;
    process->is_fork = false;
    memset(&process->threads[1], 0, sizeof process->threads - sizeof process->threads[0]);
    set_name(process, line);
}

static void add_to_figure(struct model_process *process, uint64_t *figure, uint64_t amount)
{
    *figure += amount;
    process->is_unchecked |= *figure > MODEL_MAX_CHECKED;
}

// "PID FIGURE AMOUNT"
static void step_grow(struct builder *builder, struct slice line)
{
    struct model_process *process = take_process(builder, &line);
    uint64_t *figure = &process->figures[script_number(&line) % FIGURE_COUNT];
    add_to_figure(process, figure, script_number(&line));
}

// "PID THREAD LIVES": ends the thread, and starts another with its tid if LIVES.
static void step_thread(struct builder *builder, struct slice line)
{
    struct model_process *process = take_process(builder, &line);
    size_t thread = 1 + (script_number(&line) - 1) % (MODEL_THREADS - 1);
    process->threads[thread] =
        (struct model_thread){.start_ticks = script_number(&line) ? ++builder->births : 0};
}

// "PID THREAD FREQUENCY TICKS"
static void step_cpu(struct builder *builder, struct slice line)
{
    struct model_process *process = take_process(builder, &line);
    struct model_thread *thread = &process->threads[script_number(&line) % MODEL_THREADS];
    uint64_t *ticks = &thread->ticks[script_number(&line) % MODEL_FREQUENCIES];
    add_to_figure(process, ticks, script_number(&line) % BIT(62));
}

// "PID FD KIND OBJECT"
static void step_open(struct builder *builder, struct slice line)
{
    struct model_process *process = take_process(builder, &line);
    struct model_descriptor *descriptor =
        &process->descriptors[script_number(&line) % MODEL_DESCRIPTORS];
    descriptor->kind = (enum model_descriptor_kind)(script_number(&line) % MODEL_DESCRIPTOR_KINDS);
    descriptor->object = (uint32_t)script_number(&line);
}

// The model no longer says what a replay must give for whatever the path may bear on.
static bool take_path(struct builder *builder, struct slice *line, struct file_id *id)
{
    if (!file_id_parse(script_word(line), id))
        return false;
    builder->scenario->unchecked_scopes |= BIT(file_kinds[id->kind].scope);
    builder->scenario->unchecked_kinds[id->kind] = true;
    if (id->pid >= 1 && id->pid <= MODEL_PROCESSES)
        process_of(builder, (uint64_t)id->pid)->is_unchecked = true;
    return true;
}

static struct made_file *take_file(struct builder *builder, struct slice *line)
{
    struct file_id id;
    if (!take_path(builder, line, &id) || !made_files_accept(&id))
        return NULL;
    if (file_kinds[id.kind].scope == SCOPE_FTRACE || file_kinds[id.kind].scope == SCOPE_LOG)
        return made_files_obtain(&builder->tracer.pending, id);
    struct made_file *file = made_files_obtain(&builder->overlay, id);
    file->bytes.size = 0;
    return file;
}

// "PATH TEXT". A log or an ftrace file is added to, and is in the next frame only.
static void step_write(struct builder *builder, struct slice line)
{
    struct made_file *file = take_file(builder, &line);
    if (file) {
        file->is_missing = false;
        script_append_text(&file->bytes, line);
    }
}

static void step_unlink(struct builder *builder, struct slice line)
{
    struct made_file *file = take_file(builder, &line);
    if (file)
        file->is_missing = true;
}

// "KIND PATH VALUE"
static void step_note(struct builder *builder, struct slice line)
{
    struct frame_note note = {.kind = (enum note_kind)(script_number(&line) % (NOTE_ENTRIES + 1))};
    if (!take_path(builder, &line, &note.id))
        return;
    note.value = note.kind == NOTE_GONE ? 0 : script_number(&line);
    REQUIRE(LIST_PUSH(&builder->notes, note) == 0);
}

static void step_pause(struct builder *builder, struct slice line)
{
    builder->now_ns += script_number(&line) * NS_PER_US % MAX_STEP_NS;
}

// "CAUSE MICROSECONDS"
static void step_gap(struct builder *builder, struct slice line)
{
    struct frame_note note = {.kind = NOTE_GAP, .value = script_number(&line) % GAP_RESTART};
    REQUIRE(LIST_PUSH(&builder->notes, note) == 0);
    step_pause(builder, line);
}

// "COUNT PID FIGURE AMOUNT": as many samples, each after that growth.
static void step_series(struct builder *builder, struct slice line)
{
    for (uint64_t count = script_number(&line) % SCENARIO_MAX_FRAMES; count > 0; count--) {
        step_grow(builder, line);
        step_sample(builder, SLICE("delta"));
    }
}

static void step_event(struct builder *builder, struct slice line)
{
    tracer_event(&builder->tracer, builder->now_ns += NS_PER_US, line);
}

static void step_line(struct builder *builder, struct slice line)
{
    tracer_line(&builder->tracer, builder->now_ns += NS_PER_US, line);
}

static void step_lose(struct builder *builder, struct slice line)
{
    tracer_lose(&builder->tracer, line);
}

// "FRAME NANOSECONDS FRAME NANOSECONDS": its two ends, in either order.
static void step_window(struct builder *builder, struct slice line)
{
    for (size_t i = 0; i < COUNT_OF(builder->scenario->window); i++) {
        struct window_end *end = &builder->scenario->window[i];
        end->frame = script_number(&line);
        end->offset_ns = (int64_t)script_number(&line) % (int64_t)MAX_STEP_NS;
    }
}

// "LETTERS CACHE", before the first frame.
static void step_manifest(struct builder *builder, struct slice line)
{
    struct scenario *scenario = builder->scenario;
    struct manifest *manifest = &scenario->manifest;
    struct slice letters = script_word(&line);
    if (scenario->frame_count > 0 || letters.size == 0)
        return;
#define HAS(letter) (memchr(letters.data, letter, letters.size) != NULL)
    manifest->machine = HAS('m');
    manifest->threads = HAS('t');
    manifest->fds = HAS('f');
    manifest->gpu = HAS('g');
    manifest->time_in_state = HAS('s');
    manifest->foreign = HAS('F');
    manifest->big_endian = HAS('B');
    manifest->word_bytes = HAS('4') ? 4 : 8;
    manifest->ticks_per_s = HAS('1') ? 1 : 100;
    snprintf(manifest->maps, sizeof manifest->maps, "%s", HAS('p') ? "a*,p1" : "");
    snprintf(manifest->ftrace, sizeof manifest->ftrace, "%s", HAS('e') ? "memory,sched" : "");
    manifest->cgroups = manifest->kernel_log = HAS('c');
    manifest->trace_level = HAS('c') ? TRACE_LEVEL_NEWEST : 0;
    scenario->is_compressed = HAS('z');
#undef HAS
    manifest->time_in_state_cache = script_number(&line) % 256 + 1;
}

// No two start with the same letter.
static const struct {
    const char *name;
    void (*run)(struct builder *builder, struct slice line);
} steps[] = {
    {"birth", step_birth},   {"cpu", step_cpu},           {"death", step_death},
    {"event", step_event},   {"grow", step_grow},         {"Exec", step_exec},
    {"line", step_line},     {"manifest", step_manifest}, {"note", step_note},
    {"open", step_open},     {"pause", step_pause},       {"rename", step_rename},
    {"sample", step_sample}, {"thread", step_thread},     {"unlink", step_unlink},
    {"Lose", step_lose},     {"write", step_write},       {"zombie", step_zombie},
    {"fork", step_fork},     {"kill", step_kill},         {"Gap", step_gap},
    {"Series", step_series}, {"Window", step_window},
};

void steps_run(struct builder *builder, struct slice script)
{
    while (script.size > 0) {
        struct slice line = fields_split(&script, '\n');
        char letter = script_letter(&line);
        for (size_t i = 0; i < COUNT_OF(steps); i++)
            if (steps[i].name[0] == letter)
                steps[i].run(builder, line);
    }
}
