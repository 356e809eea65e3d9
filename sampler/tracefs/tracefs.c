#include "sampler/tracefs/tracefs.h"

#include "parsers/ftrace/page.h"
#include "sampler/host.h"
#include "sampler/tracefs/selection.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/utsname.h>

#define DEFAULT_BUFFER_BYTES (4 * MIB)
#define FOLLOW_PERIOD_NS (200 * NS_PER_MS)
#define MAX_DRAIN_BYTES (4 * MIB) // from one CPU into one frame

struct cpu_pipe {
    int32_t cpu;
    int fd;
};

struct tracefs {
    struct failure *failure;
    struct instance instance;
    struct event_selection selection;
    struct buffer header_page;
    struct page_layout layout;
    LIST(struct cpu_pipe) pipes;
    int epoll;
    struct buffer scratch;
    uint64_t followed_ns;
    bool missed_events;
};

// The kernel's -EINVAL must not pass for a mistake in the list of events.
static int fail(struct tracefs *tracefs, int error, const char *action, const char *path)
{
    failure_set_errno(tracefs->failure, error, "cannot %s %s in tracefs", action, path);
    return error == -EINVAL ? -EIO : error;
}

static int set(struct tracefs *tracefs, const char *path, const char *value)
{
    int result = instance_write(&tracefs->instance, path, value);
    return result < 0 ? fail(tracefs, result, "set", path) : 0;
}

static int set_clock(struct tracefs *tracefs)
{
    int result = instance_write(&tracefs->instance, "trace_clock", "boot");
    if (result == -EINVAL)
        return failure_set(tracefs->failure, -ENOTSUP,
                           "this kernel's ftrace lacks the boot clock, which came in Linux 4.10: "
                           "record without --ftrace");
    return result < 0 ? fail(tracefs, result, "set", "trace_clock") : 0;
}

static int set_buffer(struct tracefs *tracefs, uint64_t bytes)
{
    char kb[24];
    snprintf(kb, sizeof kb, "%llu", (bytes - 1) / KIB + 1);
    int result = instance_write(&tracefs->instance, "buffer_size_kb", kb);
    if (result == -ENOMEM || result == -EINVAL)
        return failure_set(tracefs->failure, -ENOSPC,
                           "the kernel cannot give ftrace %s KiB for each CPU: try a smaller "
                           "--ftrace-buffer",
                           kb);
    if (result < 0)
        return fail(tracefs, result, "set", "buffer_size_kb");
    // An instance inherits its options, and only a buffer that overwrites marks its losses.
    return set(tracefs, "options/overwrite", "1");
}

static int read_layout(struct tracefs *tracefs)
{
    const char *path = "events/header_page";
    struct parse_error error;
    int result =
        file_read_at(tracefs->instance.folder, path, LIMIT_SMALL_FILE_BYTES, &tracefs->header_page);
    if (result == 0)
        result = page_layout_parse(buffer_slice(&tracefs->header_page), &tracefs->layout, &error);
    tracefs->layout.big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    return result < 0 ? fail(tracefs, result, "read", path) : 0;
}

static int open_pipes(struct tracefs *tracefs)
{
    for (int cpu = 0; cpu < LIMIT_CPUS; cpu++) {
        char path[64];
        snprintf(path, sizeof path, "per_cpu/cpu%d/trace_pipe_raw", cpu);
        if (LIST_RESERVE(&tracefs->pipes, tracefs->pipes.count + 1) < 0)
            return -ENOMEM;
        int fd = openat(tracefs->instance.folder, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0 && errno != ENOENT && errno != ENODEV)
            return fail(tracefs, -errno, "open", path);
        if (fd >= 0)
            tracefs->pipes.items[tracefs->pipes.count++] = (struct cpu_pipe){cpu, fd};
    }
    return 0;
}

// Before Linux 6.1 a pipe is readable as soon as it has one event, not when it is half full.
static bool kernel_polls_by_fill(void)
{
    struct utsname system;
    return uname(&system) == 0 && strverscmp(system.release, "6.1") >= 0;
}

static int watch_pipes(struct tracefs *tracefs)
{
    if (!kernel_polls_by_fill())
        return 0;
    tracefs->epoll = epoll_create1(EPOLL_CLOEXEC);
    if (tracefs->epoll < 0)
        return fail(tracefs, -errno, "watch", "per_cpu");
    for (size_t i = 0; i < tracefs->pipes.count; i++) {
        // Nothing has been traced yet, so a pipe that is ready is an offline CPU's, with an error.
        struct pollfd pipe = {.fd = tracefs->pipes.items[i].fd, .events = POLLIN};
        struct epoll_event readable = {.events = EPOLLIN};
        if (poll(&pipe, 1, 0) <= 0 &&
            epoll_ctl(tracefs->epoll, EPOLL_CTL_ADD, pipe.fd, &readable) < 0)
            return fail(tracefs, -errno, "watch", "per_cpu");
    }
    return 0;
}

static int start(struct tracefs *tracefs, const struct tracefs_options *options,
                 const struct proc_root *root)
{
    int result = event_selection_check(options->events, tracefs->failure);
    if (result == 0)
        result = instance_open(&tracefs->instance, options->sys_root, root, options->proc_root,
                               tracefs->failure);
    // First, since setting the clock empties the buffers.
    if (result == 0 && options->no_markers)
        result = set(tracefs, "options/markers", "0");
    if (result == 0)
        result = set_clock(tracefs);
    if (result == 0)
        result = set_buffer(tracefs,
                            options->buffer_bytes ? options->buffer_bytes : DEFAULT_BUFFER_BYTES);
    if (result == 0)
        result = event_selection_enable(&tracefs->selection, &tracefs->instance, options->events,
                                        tracefs->failure);
    if (result == 0)
        result = read_layout(tracefs);
    if (result == 0)
        result = open_pipes(tracefs);
    if (result == 0)
        result = watch_pipes(tracefs);
    return result < 0 ? result : set(tracefs, "tracing_on", "1");
}

int tracefs_open(const struct tracefs_options *options, const struct proc_root *root,
                 struct failure *failure, struct tracefs **out)
{
    struct tracefs *tracefs = malloc(sizeof *tracefs);
    if (!tracefs)
        return -ENOMEM;
    *tracefs = (struct tracefs){.failure = failure, .instance = INSTANCE_INIT, .epoll = -1};
    int result = start(tracefs, options, root);
    if (result < 0)
        tracefs_free(tracefs);
    else
        *out = tracefs;
    return result;
}

void tracefs_free(struct tracefs *tracefs)
{
    if (!tracefs)
        return;
    fd_close(&tracefs->epoll);
    for (size_t i = 0; i < tracefs->pipes.count; i++)
        fd_close(&tracefs->pipes.items[i].fd);
    instance_done(&tracefs->instance);
    event_selection_done(&tracefs->selection);
    free(tracefs->pipes.items);
    buffer_done(&tracefs->header_page);
    buffer_done(&tracefs->scratch);
    free(tracefs);
}

int tracefs_poll_fd(const struct tracefs *tracefs)
{
    return tracefs->epoll;
}

static void follow_throttle(struct tracefs *tracefs, uint64_t now_ns)
{
    tracefs->missed_events |= throttle_follow(&tracefs->selection.throttle, &tracefs->instance);
    tracefs->followed_ns = now_ns;
}

bool tracefs_take_missed(struct tracefs *tracefs)
{
    follow_throttle(tracefs, host_boottime_ns());
    bool missed = tracefs->missed_events;
    tracefs->missed_events = false;
    return missed;
}

int tracefs_stop(struct tracefs *tracefs)
{
    return set(tracefs, "tracing_on", "0");
}

static int give(const struct frame_consumer *consumer, struct file_id id,
                const struct buffer *bytes)
{
    return consumer->file(consumer->context, &id, buffer_slice(bytes));
}

static int read_and_give(struct tracefs *tracefs, int folder, const char *path, struct file_id id,
                         const struct frame_consumer *consumer)
{
    int result =
        file_read_at(folder, path, (size_t)file_kinds[id.kind].max_bytes, &tracefs->scratch);
    return result < 0 ? fail(tracefs, result, "read", path) : give(consumer, id, &tracefs->scratch);
}

int tracefs_conclude(struct tracefs *tracefs, const struct frame_consumer *consumer)
{
    int result = 0;
    for (size_t i = 0; i < tracefs->pipes.count && result == 0; i++) {
        struct file_id id = {.kind = FILE_FTRACE_STATS, .number = tracefs->pipes.items[i].cpu};
        char path[64];
        snprintf(path, sizeof path, "per_cpu/cpu%d/stats", id.number);
        result = read_and_give(tracefs, tracefs->instance.folder, path, id, consumer);
    }
    return result;
}

int tracefs_describe(struct tracefs *tracefs, const struct frame_consumer *consumer)
{
    int result =
        give(consumer, (struct file_id){.kind = FILE_FTRACE_HEADER_PAGE}, &tracefs->header_page);
    for (size_t i = 0; i < tracefs->selection.events.count && result == 0; i++) {
        const struct enabled_event *event = &tracefs->selection.events.items[i];
        struct file_id id = {.kind = FILE_FTRACE_FORMAT, .event = slice_of(event->name)};
        result = give(consumer, id, &event->format);
    }
    if (result == 0 && tracefs->selection.needs_printk_formats)
        result = read_and_give(tracefs, tracefs->instance.root, "printk_formats",
                               (struct file_id){.kind = FILE_FTRACE_PRINTK_FORMATS}, consumer);
    return result < 0 ? result : tracefs_conclude(tracefs, consumer);
}

// A busy CPU always has one more event, and every read takes a whole page however little is in it.
static bool has_caught_up(const struct tracefs *tracefs, struct slice bytes, uint64_t start_ns)
{
    struct page page;
    struct parse_error error;
    return page_open(bytes, &tracefs->layout, &page, &error) == 0 && page.ts_ns >= start_ns &&
           cursor_left(&page.records) < bytes.size / 2;
}

// Reads into `scratch`. Returns 1 if it left pages unread.
static int read_pages(struct tracefs *tracefs, int pipe, uint64_t start_ns)
{
    struct buffer *pages = &tracefs->scratch;
    size_t page_bytes = tracefs->layout.page_bytes;
    uint64_t most = MIN(MAX_DRAIN_BYTES, LIMIT_FRAME_FTRACE_BYTES / 2 / tracefs->pipes.count);
    for (pages->size = 0; pages->size < most;) {
        int result = buffer_reserve(pages, page_bytes);
        if (result < 0)
            return result;
        char *page = pages->data + pages->size;
        ssize_t size = fd_read(pipe, page, page_bytes);
        if (size == 0 || size == -EAGAIN || size == -ENODEV)
            return 0;
        if (size != (ssize_t)page_bytes)
            return fail(tracefs, size < 0 ? (int)size : -EIO, "read", "trace_pipe_raw");
        pages->size += page_bytes;
        if (has_caught_up(tracefs, (struct slice){page, page_bytes}, start_ns))
            return 0;
    }
    return 1;
}

int tracefs_drain(struct tracefs *tracefs, const struct frame_consumer *consumer, bool *emptied)
{
    uint64_t start_ns = host_boottime_ns();
    int cpus_with_pages = 0;
    *emptied = true;
    if (start_ns - tracefs->followed_ns >= FOLLOW_PERIOD_NS)
        follow_throttle(tracefs, start_ns);
    for (size_t i = 0; i < tracefs->pipes.count; i++) {
        const struct cpu_pipe *pipe = &tracefs->pipes.items[i];
        int result = read_pages(tracefs, pipe->fd, start_ns);
        if (result > 0)
            *emptied = false;
        if (result >= 0 && tracefs->scratch.size > 0) {
            cpus_with_pages++;
            result =
                give(consumer, (struct file_id){.kind = FILE_FTRACE_PAGES, .number = pipe->cpu},
                     &tracefs->scratch);
        }
        if (result < 0)
            return result;
    }
    return cpus_with_pages;
}
