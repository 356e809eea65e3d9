#include "sampler/tracefs/selection.h"

#include "parsers/ftrace/record.h"

#include <stdio.h>
#include <stdlib.h>

#define MARKERS "ftrace/print"
#define RSS_STAT "kmem/rss_stat"
#define SIGNALS "signal/signal_generate"
#define THROTTLED "synthetic/rss_stat_throttled"

// A set takes those of its events that the kernel has. Both need the first list.
static const char *const task_events[] = {"task/task_newtask", "task/task_rename",
                                          "sched/sched_process_exit", "sched/sched_process_free",
                                          NULL};
static const char *const memory_events[] = {"oom/mark_victim",
                                            "oom/oom_score_adj_update",
                                            "lowmemorykiller/lowmemory_kill",
                                            "kmem/ion_heap_grow",
                                            "kmem/ion_heap_shrink",
                                            "mm_event/mm_event_record",
                                            "gpu_mem/gpu_mem_total",
                                            "dmabuf_heap/dma_heap_stat",
                                            "ion/ion_stat",
                                            "kmem/dmabuf_rss_stat",
                                            NULL};
static const char *const sched_events[] = {"sched/sched_switch",
                                           "sched/sched_wakeup",
                                           "sched/sched_waking",
                                           "power/cpu_frequency",
                                           "power/cpu_idle",
                                           "power/gpu_frequency",
                                           NULL};

struct enabling {
    struct event_selection *selection;
    const struct instance *instance;
    struct failure *failure;
};

struct path {
    char text[FILE_PATH_SIZE + 32];
};

static struct path event_file(const char *event, const char *file)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "events/%s/%s", event, file);
    return path;
}

void event_selection_done(struct event_selection *selection)
{
    for (size_t i = 0; i < selection->events.count; i++)
        buffer_done(&selection->events.items[i].format);
    free(selection->events.items);
}

bool event_is_in_a_set(struct slice event)
{
    static const char *const others[] = {RSS_STAT, THROTTLED, SIGNALS, NULL};
    static const char *const *const lists[] = {task_events, memory_events, sched_events, others};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const char *const *name = lists[i]; *name; name++)
            if (slice_equals(event, slice_of(*name)))
                return true;
    return false;
}

// A word too long for `word` is cut short, to a length that no event's name can have.
static bool take_word(const char **list, char word[FILE_PATH_SIZE])
{
    if (!*list)
        return false;
    size_t size = strcspn(*list, ",");
    snprintf(word, FILE_PATH_SIZE, "%.*s", (int)MIN(size, FILE_PATH_SIZE), *list);
    *list = (*list)[size] ? *list + size + 1 : NULL;
    return true;
}

static bool is_event_name(const char *word)
{
    char path[2 * FILE_PATH_SIZE];
    struct file_id id = {.kind = FILE_FTRACE_FORMAT, .event = slice_of(word)};
    size_t size = file_id_format(&id, path);
    return file_id_parse((struct slice){path, size}, &id) && slice_equals(id.event, slice_of(word));
}

int event_selection_check(const char *list, struct failure *failure)
{
    for (char word[FILE_PATH_SIZE]; take_word(&list, word);)
        if (strcmp(word, "memory") != 0 && strcmp(word, "sched") != 0 && !is_event_name(word))
            return failure_set(failure, -EINVAL,
                               "--ftrace takes memory, sched or GROUP/EVENT (such as " RSS_STAT
                               "), not '%s'",
                               word);
    return 0;
}

static bool has_event(const struct enabling *enabling, const char *event)
{
    return instance_has(enabling->instance, event_file(event, "format").text);
}

static bool has_string_addresses(struct slice text)
{
    struct event_format format;
    struct record_plan plan;
    struct parse_error error;
    if (event_format_parse(text, &format, &error) < 0)
        return false;
    record_plan_init(&plan, &format);
    return plan.has_addresses;
}

// Recording system calls makes system calls, which would keep the buffers from ever being empty.
static int leave_out_own_calls(const struct instance *instance, const char *event)
{
    if (!slice_starts_with(slice_of(event), SLICE("raw_syscalls/")) &&
        !slice_starts_with(slice_of(event), SLICE("syscalls/")))
        return 0;
    char filter[32];
    snprintf(filter, sizeof filter, "common_pid != %d", instance->pid);
    return instance_write(instance, event_file(event, "filter").text, filter);
}

static bool is_enabled(const struct event_selection *selection, const char *event)
{
    for (size_t i = 0; i < selection->events.count; i++)
        if (strcmp(selection->events.items[i].name, event) == 0)
            return true;
    return false;
}

static int enable_event(struct enabling *enabling, const char *event)
{
    struct event_selection *selection = enabling->selection;
    const struct instance *instance = enabling->instance;
    if (is_enabled(selection, event))
        return 0;
    if (LIST_PUSH(&selection->events, (struct enabled_event){0}) < 0)
        return -ENOMEM;
    struct enabled_event *added = &selection->events.items[selection->events.count - 1];
    snprintf(added->name, sizeof added->name, "%s", event);

    int result = file_read_at(instance->folder, event_file(event, "format").text,
                              LIMIT_SMALL_FILE_BYTES, &added->format);
    if (result == 0)
        result = leave_out_own_calls(instance, event);
    if (result == 0 && strcmp(event, MARKERS) != 0) // those are always on
        result = instance_write(instance, event_file(event, "enable").text, "1");
    if (result < 0) {
        failure_set_errno(enabling->failure, result, "cannot enable the ftrace event %s", event);
        return result == -EINVAL ? -EIO : result;
    }
    selection->needs_printk_formats |= has_string_addresses(buffer_slice(&added->format));
    return 0;
}

static int enable_present(struct enabling *enabling, const char *const *events)
{
    int result = 0;
    for (; *events && result == 0; events++)
        if (has_event(enabling, *events))
            result = enable_event(enabling, *events);
    return result;
}

static int enable_memory(struct enabling *enabling)
{
    if (!has_event(enabling, RSS_STAT))
        return failure_set(
            enabling->failure, -ENOTSUP,
            "--ftrace memory needs the event " RSS_STAT ", which came in Linux 5.5: "
            "name the events that this kernel has, or record with a short --interval");
    enum throttle *throttle = &enabling->selection->throttle;
    if (*throttle == THROTTLE_UNUSED && has_event(enabling, THROTTLED))
        *throttle = throttle_start(enabling->instance);
    int result = enable_event(enabling, *throttle == THROTTLE_UNUSED ? RSS_STAT : THROTTLED);
    return result < 0 ? result : enable_present(enabling, memory_events);
}

// SIGKILL alone: it confirms an OOM kill, and names any other killer. Last, so that all signals are
// kept where they were asked for by name.
static int enable_kill_signals(struct enabling *enabling)
{
    if (!has_event(enabling, SIGNALS) || is_enabled(enabling->selection, SIGNALS) ||
        instance_write(enabling->instance, event_file(SIGNALS, "filter").text, "sig == 9") < 0)
        return 0;
    return enable_event(enabling, SIGNALS);
}

int event_selection_enable(struct event_selection *selection, const struct instance *instance,
                           const char *list, struct failure *failure)
{
    struct enabling enabling = {selection, instance, failure};
    bool has_memory = false;
    int result = enable_present(&enabling, (const char *const[]){MARKERS, NULL});
    for (char word[FILE_PATH_SIZE]; result == 0 && take_word(&list, word);) {
        bool is_set = !strchr(word, '/');
        has_memory |= strcmp(word, "memory") == 0;
        if (is_set)
            result = strcmp(word, "memory") == 0 ? enable_memory(&enabling)
                                                 : enable_present(&enabling, sched_events);
        else if (has_event(&enabling, word))
            result = enable_event(&enabling, word);
        else
            result = failure_set(failure, -EINVAL,
                                 "this kernel has no ftrace event %s: the folders under events/ in "
                                 "tracefs are those that it has",
                                 word);
        if (result == 0 && is_set)
            result = enable_present(&enabling, task_events);
    }
    return result == 0 && has_memory ? enable_kill_signals(&enabling) : result;
}
