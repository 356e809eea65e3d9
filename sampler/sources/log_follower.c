#include "sampler/sources/log_follower.h"

#include "base/io.h"
#include "parsers/logs/kill_report.h"
#include "parsers/logs/scan.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define RECORD_BYTES 8192            // a smaller read loses the record
#define MOST_READS 65536             // at a time, so that a flood cannot keep the samples waiting
#define MOST_WAITING_BYTES (8 * MIB) // past it, the rows of task tables are left out
#define QUIET_MS 5                   // the other victims of a group follow the first within this
#define MOST_WAITS 20
#define COMM_BYTES 64
#define OPEN_FLAGS (O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)
#define KMSG_DEVICE makedev(1, 11)

int log_follower_open(const char *path, enum file_kind kind, struct log_follower *log)
{
    *log = (struct log_follower){
        .kind = kind, .path = path, .splitter.kernel_only = kind == FILE_KERNEL_LOG};
    log->fd = open(path, OPEN_FLAGS);
    if (log->fd < 0)
        return -errno;
    int result = fstat(log->fd, &log->file) < 0 ? -errno : S_ISDIR(log->file.st_mode) ? -EISDIR : 0;
    if (result == 0 && lseek(log->fd, 0, SEEK_END) < 0 && errno != ESPIPE)
        result = -errno;
    // Containers put /dev/null or the console in its place.
    if (result == 0 && S_ISCHR(log->file.st_mode) && log->file.st_rdev != KMSG_DEVICE)
        result = -ENODEV;
    if (result < 0)
        fd_close(&log->fd);
    return result;
}

void log_follower_done(struct log_follower *log)
{
    fd_close(&log->fd);
    buffer_done(&log->input);
    buffer_done(&log->report);
    buffer_done(&log->ready);
}

static bool is_recorded(const struct recorded *recorded, const struct kill_report *report,
                        int32_t pid, struct slice escaped_name, struct slice escaped_cgroup)
{
    if (!report->is_escaped)
        return recorded_has(recorded, pid, escaped_name, escaped_cgroup);
    char name[COMM_BYTES];
    char cgroup[PATH_MAX];
    return recorded_has(
        recorded, pid, (struct slice){name, log_unescape(escaped_name, name, sizeof name)},
        (struct slice){cgroup, log_unescape(escaped_cgroup, cgroup, sizeof cgroup)});
}

static int append_line(struct buffer *out, struct slice text)
{
    int result = buffer_append(out, text);
    return result < 0 ? result : buffer_append(out, SLICE("\n"));
}

static int append_without_name(struct buffer *out, struct slice text, struct slice name)
{
    if (name.size == 0)
        return append_line(out, text);
    size_t before = (size_t)(name.data - text.data);
    int result = buffer_printf(out, "%.*s?", (int)before, text.data);
    return result < 0 ? result
                      : append_line(out, (struct slice){name.data + name.size,
                                                        text.size - before - name.size});
}

static bool concerns_selection(const struct kill_report *report, const struct recorded *recorded)
{
    struct report_position position = {0};
    for (struct logged_kill kill; kill_report_next_kill(report, &position, &kill);)
        if (is_recorded(recorded, report, kill.pid, kill.name, kill.cgroup))
            return true;
    return false;
}

// Of another's kill only the pid and the sizes stay: they tell that it was none of ours.
static int select_lines(struct slice text, const struct recorded *recorded, struct buffer *out)
{
    struct kill_report report = kill_report_parse(text, 0);
    bool is_ours = concerns_selection(&report, recorded);
    int result = 0;
    struct cursor lines = cursor_of(text);
    for (struct cursor c; result == 0 && cursor_line(&lines, &c);) {
        struct kill_line line;
        if (!kill_line_parse(c, &line))
            continue;
        int32_t pid = line.kind == KILL_LINE_INVOKED ? report.asker_pid : line.pid;
        // A cgroup's report tells only of its own tasks.
        struct slice cgroup = pid == report.first.pid ? report.first.cgroup : report.cgroup;
        bool is_named =
            line.kind > KILL_LINE_TO_FREE || is_recorded(recorded, &report, pid, line.name, cgroup);
        bool is_essential = line.kind == KILL_LINE_INVOKED || line.kind == KILL_LINE_KILLED ||
                            line.kind == KILL_LINE_LOW_MEMORY;
        if (!(is_ours || is_essential) || (line.kind == KILL_LINE_TASK && !is_named))
            continue;
        // Android's driver goes on to name who asked for memory.
        struct cursor before;
        if (line.kind >= KILL_LINE_LOW_MEMORY &&
            scan_past(&line.rest, SLICE(" on behalf of "), &before))
            c.end = before.end;
        result = append_without_name(out, cursor_rest(&c), is_named ? SLICE("") : line.name);
    }
    return result;
}

static void release_report(struct log_follower *log, const struct recorded *recorded,
                           struct source_frame *frame)
{
    struct slice text = buffer_slice(&log->report);
    if (text.size > 0)
        source_frame_fail(frame, recorded_is_everything(recorded)
                                     ? buffer_append(&log->ready, text)
                                     : select_lines(text, recorded, &log->ready));
    buffer_done(&log->report);
}

static void take_line(struct log_follower *log, struct slice text, struct recorded *recorded,
                      struct source_frame *frame)
{
    struct kill_line line;
    if (!kill_line_parse(cursor_of(text), &line) ||
        (log->kind == FILE_LOG_TEXT &&
         (kill_line_is_of_oom_report(line.kind) || line.kind == KILL_LINE_OOM_UNIT)))
        return;
    enum line_role role = kill_splitter_place(&log->splitter, &line);
    if (role == LINE_BEGINS) {
        release_report(log, recorded, frame);
        log->report_is_whole = false;
    }
    if (role == LINE_IGNORED ||
        (line.kind == KILL_LINE_TASK && log->report.size + log->ready.size > MOST_WAITING_BYTES))
        return;
    // While the victim can still be asked who its parent is.
    if (line.kind >= KILL_LINE_SUMMARY && line.pid > 0)
        recorded_look_up(recorded, line.pid, frame);
    log->report_is_whole |= line.kind >= KILL_LINE_KILLED;
    source_frame_fail(frame, append_line(&log->report, text));
}

static void take_lines(struct log_follower *log, struct recorded *recorded,
                       struct source_frame *frame)
{
    struct cursor lines = cursor_of(buffer_slice(&log->input));
    for (struct cursor line; cursor_whole_line(&lines, &line);)
        take_line(log, cursor_rest(&line), recorded, frame);
    log->input.size = cursor_left(&lines) < RECORD_BYTES ? cursor_left(&lines) : 0;
    memmove(log->input.data, log->input.data + lines.at, log->input.size);
}

static bool has_kill_to_send(const struct log_follower *log)
{
    return log->ready.size > 0 || (log->report_is_whole && log->report.size > 0);
}

// At the end of a plain file. True if it was cut short or replaced, and so is read from its start.
static bool follow_rotation(struct log_follower *log)
{
    struct stat now;
    if (!S_ISREG(log->file.st_mode) || stat(log->path, &now) < 0 || !S_ISREG(now.st_mode) ||
        (now.st_dev == log->file.st_dev && now.st_ino == log->file.st_ino &&
         now.st_size >= lseek(log->fd, 0, SEEK_CUR)))
        return false;
    int fd = open(log->path, OPEN_FLAGS);
    if (fd < 0)
        return false;
    fd_close(&log->fd);
    log->fd = fd;
    log->file = now;
    log->input.size = 0;
    return true;
}

bool log_follower_read(struct log_follower *log, struct recorded *recorded,
                       struct source_frame *frame)
{
    for (int i = 0; log->fd >= 0 && i < MOST_READS && log->ready.size < 2 * MOST_WAITING_BYTES;
         i++) {
        source_frame_fail(frame, buffer_reserve(&log->input, RECORD_BYTES));
        if (frame->error < 0)
            break;
        ssize_t size = fd_read(log->fd, log->input.data + log->input.size, RECORD_BYTES);
        if (size == -EPIPE) {
            log->lost_records = true;
            continue;
        }
        if (size == 0 && follow_rotation(log))
            continue;
        if (size <= 0)
            break;
        log->input.size += (size_t)size;
        take_lines(log, recorded, frame);
    }
    return has_kill_to_send(log);
}

void log_follower_send(struct log_follower *log, struct recorded *recorded, bool is_last,
                       struct source_frame *frame)
{
    struct pollfd more = {log->fd, POLLIN, 0};
    for (int i = 0;
         i < MOST_WAITS && log->fd >= 0 && has_kill_to_send(log) && poll(&more, 1, QUIET_MS) > 0;
         i++)
        log_follower_read(log, recorded, frame);
    if (log->report_is_whole || is_last)
        release_report(log, recorded, frame);
    struct file_id id = {.kind = log->kind};
    if (log->ready.size > 0)
        source_frame_send(frame, id, buffer_slice(&log->ready));
    if (log->lost_records)
        source_frame_note(frame, NOTE_ERROR, id, EPIPE);
    log->lost_records = false;
    buffer_done(&log->ready);
}
