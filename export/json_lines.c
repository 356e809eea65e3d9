#include "export/json_lines.h"

#include "export/counter_rows.h"
#include "export/fields.h"
#include "export/ftrace_json.h"

static void open_process_line(struct json *json, const char *type, const struct frame *frame,
                              const struct process *process)
{
    open_line(json, type, frame->start_ns);
    json_int(json, "pid", process->key.pid);
}

static int write_row(void *context, const struct counter_row *row)
{
    struct json *json = context;
    open_line(json, "counter", row->ts_ns);
    if (row->pid == NO_ID) {
        json_null(json, "pid");
        json_null(json, "name");
    } else {
        json_int(json, "pid", row->pid);
        json_text(json, "name", row->name);
    }
    json_string(json, "counter", row->counter);
    json_int(json, "value", row->value);
    if (row->tid != NO_ID)
        json_int(json, "tid", row->tid);
    if (row->cpu != NO_ID)
        json_int(json, "cpu", row->cpu);
    if (row->read_ns != 0)
        json_uint(json, "read_ns", row->read_ns);
    json_string(json, "source", row->from_ftrace ? "ftrace" : "proc");
    return close_line(json);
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

static int write_identity(struct json *json, const struct frame *frame,
                          const struct process *process)
{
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

static int write_descriptor(struct json *json, const struct frame *frame,
                            const struct process *process, const struct descriptor *descriptor)
{
    open_process_line(json, "fd", frame, process);
    json_int(json, "fd", descriptor->fd);
    json_text(json, "path", buffer_slice(&descriptor->path));
    return close_line(json);
}

static int write_mapping(struct json *json, const struct frame *frame,
                         const struct process *process, const struct smaps_mapping *mapping)
{
    open_process_line(json, "mapping", frame, process);
    put_range(json, "range", mapping);
    json_string(json, "permissions", mapping->permissions);
    json_text(json, "path", mapping->path);
    for (enum smaps_field field = 0; field < SMAPS_FIRST_LENIENT; field++)
        if (mapping->usage.present & BIT(field))
            json_uint(json, smaps_fields[field].name, mapping->usage.kb[field]);
    return close_line(json);
}

static int write_process(struct json *json, const struct frame *frame,
                         const struct process *process)
{
    int result = process->announce ? write_identity(json, frame, process) : 0;
    IDMAP_FOR_EACH (const struct thread, thread, &process->threads)
        if (result == 0 && thread->announce)
            result = write_thread(json, frame, process, thread);
    IDMAP_FOR_EACH (const struct descriptor, descriptor, &process->descriptors)
        if (result == 0 && descriptor->changed)
            result = write_descriptor(json, frame, process, descriptor);
    const struct mappings *mappings = &process->mappings;
    for (size_t i = 0; mappings->changed && i < mappings->list.count && result == 0; i++)
        result = write_mapping(json, frame, process, &mappings->list.items[i]);
    return result < 0 ? result
                      : rows_of_process((struct row_writer){write_row, json}, frame, process);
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

static int take_sample(void *context, const struct frame_changes *sample)
{
    struct json *json = context;
    const struct frame *frame = sample->frame;
    int result = frame->kind == FRAME_EXTRA ? 0 : write_sample(json, frame);
    for (size_t i = 0; i < sample->gone_count && result == 0; i++) {
        open_line(json, "gone", frame->start_ns);
        json_int(json, "pid", sample->gone[i].pid);
        result = close_line(json);
    }
    if (result == 0)
        result = rows_of_machine((struct row_writer){write_row, json}, sample);
    for (size_t i = 0; i < sample->changed_count && result == 0; i++)
        result = write_process(json, frame, sample->changed[i]);
    return result;
}

static int take_ftrace(void *context, const struct ftrace_batch *batch)
{
    return ftrace_json_write(context, batch);
}

static int take_derived(void *context, const struct derived_counter *derived)
{
    struct counter_row row = row_of_derived(derived);
    return write_row(context, &row);
}

static int take_kill(void *context, const struct kill *kill)
{
    struct json *json = context;
    open_line(json, "kill", kill->ts_ns);
    json_int(json, "pid", kill->pid);
    json_text(json, "name", kill->name);
    json_string(json, "killer", killer_table[kill->kind].word);
    if (kill->has_rss)
        json_int(json, "rss_bytes", kill->rss_bytes);
    return close_line(json);
}

struct sink json_lines_sink(struct json *json)
{
    return (struct sink){.sample = take_sample,
                         .ftrace = take_ftrace,
                         .derived = take_derived,
                         .kill = take_kill,
                         .context = json};
}
