#include "export/json_lines.h"

#include "export/counter_rows.h"
#include "export/fields.h"
#include "export/ftrace_json.h"
#include "export/subjects_json.h"

#define SAME_DEATH_NS (60 * NS_PER_S)

static void open_process_line(struct json *json, const char *type, const struct frame *frame,
                              const struct process *process)
{
    open_line(json, type, frame->start_ns);
    json_int(json, "pid", process->key.pid);
}

static int write_row(void *context, const struct counter_row *row)
{
    struct json *json = context;
    open_line(json, row->is_unset ? "unset" : "counter", row->ts_ns);
    if (row->pid == NO_ID)
        json_null(json, "pid");
    else
        json_int(json, "pid", row->pid);
    if (row->pid == NO_ID && !row->subject_key)
        json_null(json, "name");
    else
        json_text(json, "name", row->name);
    if (row->subject_key)
        json_text(json, row->subject_key, row->name);
    json_string(json, row->is_unset ? "limit" : "counter", row->counter);
    if (!row->is_unset)
        json_int(json, "value", row->value);
    if (row->tid != NO_ID)
        json_int(json, "tid", row->tid);
    if (row->cpu != NO_ID)
        json_int(json, "cpu", row->cpu);
    if (row->read_ns != 0)
        json_uint(json, "read_ns", row->read_ns);
    json_string(json, "source", row->source);
    return close_line(json);
}

static struct row_writer writer_of(const struct json_lines *lines)
{
    return (struct row_writer){write_row, lines->json, lines->trace_level};
}

static void put_ids(struct json *json, const char *key, const struct namespace_ids *ids)
{
    if (ids->count == 0)
        return;
    json_array_open(json, key);
    for (size_t i = 0; i < ids->count; i++)
        json_int(json, NULL, ids->ids[i]);
    json_array_close(json);
}

static int write_identity(const struct json_lines *lines, const struct frame *frame,
                          const struct process *process)
{
    struct json *json = lines->json;
    open_process_line(json, "process", frame, process);
    if (process->has_name)
        json_text(json, "name", buffer_slice(&process->name));
    if (process->has_ppid)
        json_int(json, "ppid", process->ppid);
    if (process->has_uid)
        json_uint(json, "uid", process->uid);
    if (process->has_start)
        json_uint(json, "start_ns", process->key.start_ns);
    json_arguments(json, "cmdline", buffer_slice(&process->arguments));
    if (process->exe.size > 0)
        json_text(json, "exe", buffer_slice(&process->exe));
    if (process->cgroup.size > 0)
        json_text(json, "cgroup", buffer_slice(&process->cgroup));
    put_ids(json, "nspid", &process->nspid);
    json_bool(json, "kernel_thread", process->is_kthread);
    json_bool(json, "zombie", process->is_zombie);
    if (lines->trace_level >= 1 && process->has_wait_status)
        json_wait_status(json, process->wait_status);
    return close_line(json);
}

static int write_thread(struct json *json, const struct frame *frame, const struct process *process,
                        const struct thread *thread)
{
    open_process_line(json, "thread", frame, process);
    json_int(json, "tid", thread->tid);
    if (thread->has_name)
        json_text(json, "name", buffer_slice(&thread->name));
    put_ids(json, "nstid", &thread->nstid);
    return close_line(json);
}

static int write_descriptor(const struct json_lines *lines, const struct frame *frame,
                            const struct process *process, const struct descriptor *descriptor)
{
    struct json *json = lines->json;
    open_process_line(json, "fd", frame, process);
    json_int(json, "fd", descriptor->fd);
    json_text(json, "path", buffer_slice(&descriptor->path));
    if (descriptor->has_size)
        json_int(json, "size_bytes", descriptor->size_bytes);
    return close_line(json);
}

static int write_mapping(const struct json_lines *lines, const struct frame *frame,
                         const struct process *process, const struct smaps_mapping *mapping)
{
    struct json *json = lines->json;
    open_process_line(json, "mapping", frame, process);
    put_range(json, "range", mapping);
    json_string(json, "permissions", mapping->permissions);
    json_text(json, "path", mapping->path);
    enum smaps_field end = lines->trace_level >= 1 ? SMAPS_FIELD_COUNT : SMAPS_FIRST_LENIENT;
    for (enum smaps_field field = 0; field < end; field++)
        if (mapping->usage.present & BIT(field))
            json_uint(json, smaps_fields[field].name, mapping->usage.kb[field]);
    return close_line(json);
}

static int write_process(const struct json_lines *lines, const struct frame *frame,
                         const struct process *process)
{
    struct json *json = lines->json;
    int result = process->announce ? write_identity(lines, frame, process) : 0;
    IDMAP_FOR_EACH (const struct thread, thread, &process->threads)
        if (result == 0 && thread->announce)
            result = write_thread(json, frame, process, thread);
    IDMAP_FOR_EACH (const struct descriptor, descriptor, &process->descriptors)
        if (result == 0 && descriptor->changed)
            result = write_descriptor(lines, frame, process, descriptor);
    if (result == 0 && process->stuck_since_ns) {
        open_process_line(json, "stuck", frame, process);
        json_uint(json, "since_ns", process->stuck_since_ns);
        result = close_line(json);
    }
    const struct mappings *mappings = &process->mappings;
    for (size_t i = 0; mappings->changed && i < mappings->list.count && result == 0; i++)
        result = write_mapping(lines, frame, process, &mappings->list.items[i]);
    return result < 0 ? result : rows_of_process(writer_of(lines), frame, process);
}

static int write_sample(struct json *json, const struct frame *frame)
{
    open_line(json, "sample", frame->start_ns);
    json_uint(json, "end_ns", frame->end_ns);
    if (frame->realtime_ns != 0)
        json_uint(json, "realtime_ns", frame->realtime_ns);
    json_uint(json, "frame", frame->number);
    json_bool(json, "key", frame->kind == FRAME_KEY);
    json_uint(json, "skipped_ticks", frame->skipped_ticks);
    return close_line(json);
}

static int take_manifest(void *context, const struct manifest *manifest)
{
    ((struct json_lines *)context)->trace_level = manifest->trace_level;
    return 0;
}

static int take_gap(void *context, const struct gap *gap)
{
    const struct json_lines *lines = context;
    return lines->trace_level >= 1 ? gap_json_write(lines->json, gap) : 0;
}

static int take_sample(void *context, const struct frame_changes *sample)
{
    const struct json_lines *lines = context;
    struct json *json = lines->json;
    const struct frame *frame = sample->frame;
    int result = frame->kind == FRAME_EXTRA ? 0 : write_sample(json, frame);
    for (size_t i = 0; i < sample->gone_count && result == 0; i++) {
        open_line(json, "gone", frame->start_ns);
        json_int(json, "pid", sample->gone[i].pid);
        result = close_line(json);
    }
    if (result == 0)
        result = cgroups_json_write(json, sample);
    if (result == 0)
        result = rows_of_other_subjects(writer_of(lines), sample);
    for (size_t i = 0; i < sample->changed_count && result == 0; i++)
        result = write_process(lines, frame, sample->changed[i]);
    return result < 0 ? result : command_json_write(json, sample);
}

static int take_ftrace(void *context, const struct ftrace_batch *batch)
{
    return ftrace_json_write(((struct json_lines *)context)->json, batch);
}

static int take_derived(void *context, const struct derived_counter *derived)
{
    return row_of_derived(writer_of(context), derived);
}

// Scripts count `kill` lines as victims, so another source's word of the same death has its own
// type.
static int take_kill(void *context, const struct kill *kill)
{
    struct json_lines *lines = context;
    struct told_kill *told = &lines->told[(uint32_t)kill->pid % TOLD_KILLS];
    uint64_t apart_ns = MAX(kill->ts_ns, told->ts_ns) - MIN(kill->ts_ns, told->ts_ns);
    bool is_told = lines->trace_level >= 1 && kill->pid && kill->pid == told->pid &&
                   kill->source != told->source && apart_ns <= SAME_DEATH_NS;
    // The recorder stores this name for a victim that it did not find in the selection.
    bool is_stranger =
        kill->source == KILL_SOURCE_KERNEL_LOG && slice_equals(kill->name, SLICE("?"));
    if (is_told || is_stranger)
        return kill_json_write(lines->json, "kill_evidence", kill, lines->trace_level);
    *told = (struct told_kill){kill->pid, kill->source, kill->ts_ns};
    return kill_json_write(lines->json, "kill", kill, lines->trace_level);
}

struct sink json_lines_sink(struct json_lines *lines)
{
    return (struct sink){.manifest = take_manifest,
                         .gap = take_gap,
                         .sample = take_sample,
                         .ftrace = take_ftrace,
                         .derived = take_derived,
                         .kill = take_kill,
                         .context = lines->json ? lines : NULL};
}
