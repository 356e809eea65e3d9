#include "export/ftrace_json.h"

#include "engine/ftrace/batch.h"
#include "export/fields.h"
#include "parsers/ftrace/task_state.h"

static void open_cpu_line(struct json *json, const char *type, uint64_t ts_ns, uint32_t cpu)
{
    open_line(json, type, ts_ns);
    json_uint(json, "cpu", cpu);
}

static void write_value(struct json *json, const struct event_value *value)
{
    if (value->kind == VALUE_TEXT)
        json_text(json, NULL, value->text);
    else if (value->kind == VALUE_TASK_STATE)
        json_string(json, NULL, task_state_format(value->number).text);
    else if (value->kind == VALUE_SIGNED)
        json_int(json, NULL, (int64_t)value->number);
    else
        json_uint(json, NULL, value->number);
}

static void write_values(struct json *json, const struct event *event)
{
    for (size_t i = 0; i < event->value_count; i++) {
        const struct event_value *value = &event->values[i];
        if (value->position <= 1)
            json_key(json, value->name);
        if (value->position == 1)
            json_array_open(json, NULL);
        write_value(json, value);
        if (value->position && (i + 1 == event->value_count || value[1].position <= 1))
            json_array_close(json);
    }
}

static int write_event(struct json *json, const struct event *event)
{
    if (event->role == ROLE_LOSS) {
        open_cpu_line(json, "ftrace_loss", event->ts_ns, event->cpu);
        write_values(json, event);
        return close_line(json);
    }
    open_cpu_line(json, "event", event->ts_ns, event->cpu);
    json_int(json, "tid", event->tid);
    json_text(json, "event", event->type ? slice_of(event->type->name) : event->name);
    json_object_open(json, "fields");
    write_values(json, event);
    json_object_close(json);
    return close_line(json);
}

// The kernel's event is on the waker; this line is on the woken thread.
static int write_wakeup(struct json *json, const struct event *event)
{
    open_cpu_line(json, "wakeup", event->ts_ns, event->cpu);
    json_int(json, "tid", event_subject(event));
    json_text(json, "name", event_text(event, SLICE("comm")));
    json_int(json, "waker_tid", event->tid);
    json_string(json, "kind", event->type->name);
    return close_line(json);
}

static int write_statistics(struct json *json, const struct ftrace_batch *batch,
                            const struct cpu_statistics *statistics)
{
    open_cpu_line(json, "ftrace_stats", batch->frame->start_ns, statistics->cpu);
    for (size_t i = 0; i < CPU_STAT_COUNT; i++)
        if (statistics->stats.present & BIT(i))
            json_uint(json, cpu_stat_table[i].name, statistics->stats.values[i]);
    return close_line(json);
}

int ftrace_json_write(struct json *json, const struct ftrace_batch *batch)
{
    int result = 0;
    for (size_t i = 0; i < batch->event_count && result == 0; i++) {
        result = write_event(json, &batch->events[i]);
        if (result == 0 && batch->events[i].role == ROLE_WAKEUP &&
            batch->manifest->trace_level >= 1)
            result = write_wakeup(json, &batch->events[i]);
    }
    for (size_t i = 0; i < batch->statistics_count && result == 0; i++)
        result = write_statistics(json, batch, &batch->statistics[i]);
    return result;
}
