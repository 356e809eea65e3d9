#include "sampler/scan.h"

#include "parsers/fdinfo.h"

static bool may_be_gpu(struct slice target)
{
    return slice_starts_with(target, SLICE("/dev/dri/")) ||
           slice_starts_with(target, SLICE("/dev/accel/")) ||
           slice_starts_with(target, SLICE("/dmabuf")) ||
           slice_starts_with(target, SLICE("anon_inode:dmabuf"));
}

// A key frame says this too, so that the counters fall to zero there as well.
static void close_gpu_object(struct scan *scan, const struct task *task,
                             struct descriptor_state *descriptor)
{
    if (descriptor->info != 0)
        scan_note(scan, NOTE_GONE,
                  numbered_file_of(task, FILE_FDINFO, (int32_t)idmap_id(descriptor)), 0);
    descriptor->info = 0;
}

// Only the fdinfo of GPU objects is kept: that of a file changes with every read.
static bool take_gpu_object(struct scan *scan, struct task *task, int32_t fd,
                            struct descriptor_state *descriptor)
{
    struct file_id id = numbered_file_of(task, FILE_FDINFO, fd);
    struct proc_fdinfo info = {.kind = FDINFO_DRM}; // a malformed one is kept, to be counted
    struct parse_error error;
    int result = scan_read(scan, id, task->stand_in, NULL, &scan->bytes);
    scan_note_failure(scan, id, result);
    if (result < 0 ||
        (fdinfo_parse(buffer_slice(&scan->bytes), &info, &error) == 0 && info.kind == FDINFO_OTHER))
        return false;
    scan_offer(scan, id, 0, buffer_slice(&scan->bytes), &descriptor->info);
    return true;
}

void descriptors_take_one(struct scan *scan, struct task *task, int32_t fd)
{
    struct descriptor_state *descriptor =
        task_obtain_parts(task)
            ? idmap_obtain(&task->parts->descriptors, (uint64_t)fd, sizeof *descriptor)
            : NULL;
    if (!descriptor) {
        scan_fail(scan, -ENOMEM);
        return;
    }
    if (descriptor->taken_in == scan->serial)
        return;
    descriptor->taken_in = scan->serial;

    struct file_id id = numbered_file_of(task, FILE_FD, fd);
    int result = scan_read(scan, id, task->stand_in, NULL, &scan->bytes);
    struct slice target = result == 0 ? buffer_slice(&scan->bytes) : SLICE("");
    bool worth_a_look = scan->manifest->gpu && (!scan->root.live || may_be_gpu(target));
    if (scan->manifest->fds)
        scan_offer(scan, id, result, target, &descriptor->link);
    else
        scan_note_failure(scan, id, result);
    if (!worth_a_look || !take_gpu_object(scan, task, fd, descriptor))
        close_gpu_object(scan, task, descriptor);
}

static void take_listed(struct scan *scan, struct task *task)
{
    for (size_t i = 0; i < scan->numbers.count; i++)
        descriptors_take_one(scan, task, scan->numbers.items[i]);
}

void descriptors_take(struct scan *scan, struct task *task)
{
    struct file_id folder = file_of(task, FILE_FD_FOLDER);
    int result = scan_list(scan, task, task->stand_in, "fd");
    fingerprint count = FIRST_CONTENT_FINGERPRINT + scan->numbers.count;
    if (result < 0) {
        scan_offer(scan, folder, result, SLICE(""), sent_as(scan, task, FILE_FD_FOLDER));
    } else if (scan->manifest->fds &&
               (count != *sent_as(scan, task, FILE_FD_FOLDER) || scan->is_key)) {
        scan_note(scan, NOTE_ENTRIES, folder, scan->numbers.count);
        *sent_as(scan, task, FILE_FD_FOLDER) = count;
    }
    take_listed(scan, task);
    if (scan->manifest->gpu && !scan->root.live) { // a copy of /proc may lack the links
        result = scan_list(scan, task, task->stand_in, "fdinfo");
        scan_note_failure(scan, numbered_file_of(task, FILE_FDINFO, 0), result);
        take_listed(scan, task);
    }

    if (!task->parts)
        return;
    IDMAP_FOR_EACH (struct descriptor_state, descriptor, &task->parts->descriptors) {
        if (descriptor->taken_in == scan->serial)
            continue;
        int32_t fd = (int32_t)idmap_id(descriptor);
        scan_offer(scan, numbered_file_of(task, FILE_FD, fd), -ENOENT, SLICE(""),
                   &descriptor->link);
        close_gpu_object(scan, task, descriptor);
        idmap_remove(&task->parts->descriptors, descriptor);
    }
}
