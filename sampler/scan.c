#include "sampler/scan.h"

#include "base/io.h"

#include <fcntl.h>
#include <stdio.h>
#include <xxhash.h>

void scan_fail(struct scan *scan, int error)
{
    if (scan->error == 0)
        scan->error = error;
}

void scan_note(struct scan *scan, enum note_kind kind, struct file_id id, uint64_t value)
{
    scan_fail(scan, LIST_PUSH(&scan->notes, (struct frame_note){kind, id, value}));
}

void scan_note_failure(struct scan *scan, struct file_id id, int result)
{
    if (result < 0 && !is_vanished(result))
        scan_note(scan, NOTE_ERROR, id, (uint64_t)-result);
}

fingerprint fingerprint_of(struct slice bytes)
{
    return XXH3_64bits(bytes.data, bytes.size) | FIRST_CONTENT_FINGERPRINT;
}

// Our own limit on descriptors would lose every file for good. A machine that is out of memory or
// of open files is what we are here to record, so that costs only the files that it hits.
static int check(struct scan *scan, int result)
{
    if (result == -EMFILE)
        scan_fail(scan, failure_set_errno(scan->failure, result, "cannot read %s",
                                          scan->options->proc_root));
    scan->met_shortage |= is_shortage(result);
    return result;
}

void scan_leave_process(struct scan *scan)
{
    fd_close(&scan->folder_fd);
}

static int enter_process(struct scan *scan, int32_t pid)
{
    if (scan->folder_fd >= 0 && scan->folder_pid == pid)
        return 0;
    char name[16];
    snprintf(name, sizeof name, "%d", pid);
    scan_leave_process(scan);
    scan->folder_pid = pid;
    scan->folder_fd = openat(scan->root.fd, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return scan->folder_fd >= 0 ? 0 : errno == ENOTDIR ? -ENOENT : -errno;
}

static const char *path_through(int32_t tid, const char *path, char storage[2 * FILE_PATH_SIZE])
{
    if (tid == 0)
        return path;
    snprintf(storage, 2 * FILE_PATH_SIZE, "task/%d/%s", tid, path);
    return storage;
}

// The kernel also says ENOENT when it has no memory for a file's inode.
static bool is_false_absence(const struct scan *scan, struct file_id id, int result)
{
    return result == -ENOENT && (id.kind == FILE_STAT || id.kind == FILE_STATUS) &&
           !scan->stats.hides_processes && gate_knows_process(scan, id.pid);
}

int scan_read(struct scan *scan, struct file_id id, int32_t through, int *held,
              struct buffer *bytes)
{
    if (held && *held != NOT_HELD)
        return check(scan, proc_file_read(*held, id.kind, bytes));
    int result = enter_process(scan, id.pid);
    if (result == 0) {
        char path[FILE_PATH_SIZE];
        char storage[2 * FILE_PATH_SIZE];
        file_id_format(&id, path);
        const char *in_process = strchr(path + strlen("proc/"), '/') + 1;
        result = proc_root_read(&scan->root, scan->folder_fd,
                                path_through(through, in_process, storage), id.kind, held, bytes);
    }
    return check(scan, is_false_absence(scan, id, result) ? -ENOMEM : result);
}

int scan_read_at(struct scan *scan, int folder, const char *path, enum file_kind kind, int *held,
                 struct buffer *bytes)
{
    return check(scan, proc_root_read(&scan->root, folder, path, kind, held, bytes));
}

int scan_open(struct scan *scan, const struct task *task, const char *name)
{
    char storage[2 * FILE_PATH_SIZE];
    int result = enter_process(scan, task->pid);
    if (result == 0) {
        result = openat(scan->folder_fd, path_through(task->stand_in, name, storage),
                        O_RDONLY | O_CLOEXEC);
        result = result < 0 ? -errno : result;
    }
    return check(scan, result);
}

bool scan_read_status(struct scan *scan, struct file_id id, struct proc_status *status)
{
    struct parse_error error;
    return scan_read(scan, id, 0, NULL, &scan->bytes) == 0 &&
           status_parse(buffer_slice(&scan->bytes), status, &error) == 0;
}

// They are two for each process of the machine, and say nothing of it.
static void leave_out_held(struct scan *scan)
{
    size_t kept = 0;
    for (size_t i = 0; i < scan->numbers.count; i++)
        if (!held_contains(&scan->root.held, scan->numbers.items[i]))
            scan->numbers.items[kept++] = scan->numbers.items[i];
    scan->numbers.count = kept;
}

int scan_list(struct scan *scan, const struct task *task, int32_t through, const char *folder)
{
    char storage[2 * FILE_PATH_SIZE];
    int result = enter_process(scan, task->pid);
    if (result == 0)
        result = folder_list_numbers(scan->folder_fd, path_through(through, folder, storage),
                                     &scan->numbers);
    if (result < 0)
        scan->numbers.count = 0;
    if (task->pid == scan->root.self_pid && strcmp(folder, "fd") == 0)
        leave_out_held(scan);
    return check(scan, result);
}

static void offer_error(struct scan *scan, struct file_id id, int result, fingerprint *last)
{
    fingerprint now = is_vanished(result) ? 0 : (fingerprint)-result;
    if (now == 0 && *last != 0 && !scan->is_key)
        scan_note(scan, NOTE_GONE, id, 0);
    else if (now != 0 && (now != *last || scan->is_key))
        scan_note(scan, NOTE_ERROR, id, now);
    *last = now;
}

void scan_offer(struct scan *scan, struct file_id id, int result, struct slice bytes,
                fingerprint *last)
{
    if (scan->error < 0)
        return;
    if (result < 0) {
        offer_error(scan, id, result, last);
        return;
    }
    fingerprint now = fingerprint_of(bytes);
    if (now != *last || scan->is_key)
        scan_fail(scan, scan->consumer.file(scan->consumer.context, &id, bytes));
    *last = now;
}

int scan_take(struct scan *scan, struct file_id id, int32_t through, fingerprint *last)
{
    int result = scan_read(scan, id, through, NULL, &scan->bytes);
    scan_offer(scan, id, result, buffer_slice(&scan->bytes), last);
    return result;
}

void scan_keep(struct scan *scan, int result, struct slice bytes, struct kept_file *kept)
{
    kept->result = result;
    scan_fail(scan, buffer_assign(&kept->bytes, result == 0 ? bytes : SLICE("")));
}

void scan_offer_kept(struct scan *scan, struct task *task, enum file_kind kind,
                     const struct kept_file *kept)
{
    scan_offer(scan, file_of(task, kind), kept->result, buffer_slice(&kept->bytes),
               sent_as(scan, task, kind));
}
