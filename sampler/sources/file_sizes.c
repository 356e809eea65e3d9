#include "sampler/sources/file_sizes.h"

#include "base/input_limits.h"
#include "base/io.h"
#include "parsers/measured.h"
#include "sampler/sources/mount_table.h"
#include "sampler/system_calls.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#define BLOCK_BYTES 512

struct open_descriptor {
    uint64_t linked_in; // the frame's serial
    bool is_memfd;
    bool is_closed;
    uint64_t sent_as;
};

static void process_done(void *descriptors)
{
    idmap_clear(descriptors, NULL);
}

void file_sizes_done(struct file_sizes *files)
{
    idmap_clear(&files->processes, process_done);
    idmap_clear(&files->devices, NULL);
}

void file_sizes_see_link(struct file_sizes *files, const struct file_id *id, struct slice target,
                         struct source_frame *frame)
{
    bool is_path = slice_starts_with(target, SLICE("/"));
    struct idmap *process = idmap_obtain(&files->processes, (uint64_t)id->pid, sizeof *process);
    if (process && !is_path && !idmap_find(process, (uint64_t)id->number))
        return;
    struct open_descriptor *descriptor =
        process ? idmap_obtain(process, (uint64_t)id->number, sizeof *descriptor) : NULL;
    if (!descriptor) {
        source_frame_fail(frame, -ENOMEM);
        return;
    }
    descriptor->linked_in = frame->serial;
    descriptor->is_memfd = slice_starts_with(target, SLICE("/memfd:"));
    descriptor->is_closed = !is_path;
}

static void void_descriptor(struct open_descriptor *descriptor, const struct frame_note *note,
                            const struct source_frame *frame)
{
    if (descriptor->linked_in != frame->serial)
        descriptor->is_closed = true;
    if (note->id.kind == FILE_PROCESS)
        descriptor->sent_as = 0;
}

void file_sizes_see_note(struct file_sizes *files, const struct frame_note *note,
                         struct source_frame *frame)
{
    struct idmap *process = idmap_find(&files->processes, (uint64_t)note->id.pid);
    if (!process || (note->kind != NOTE_GONE && note->kind != NOTE_ERROR))
        return;
    if (note->id.kind == FILE_PROCESS || note->id.kind == FILE_FD_FOLDER) {
        IDMAP_FOR_EACH (struct open_descriptor, descriptor, process)
            void_descriptor(descriptor, note, frame);
    } else if (note->id.kind == FILE_FD) {
        struct open_descriptor *descriptor = idmap_find(process, (uint64_t)note->id.number);
        if (descriptor)
            void_descriptor(descriptor, note, frame);
    }
}

// The process's own mounts tell, wherever it lives; statfs on the file could wait for a server.
static bool is_tmpfs(struct file_sizes *files, int32_t pid, dev_t device,
                     struct source_frame *frame)
{
    if (major(device) != 0)
        return false;
    if (!idmap_find(&files->devices, device)) {
        char path[32];
        snprintf(path, sizeof path, "%d/mountinfo", pid);
        if (file_read_at(files->proc_fd, path, LIMIT_MOUNTINFO_BYTES, &frame->bytes) < 0)
            return false;
        struct mount_line mount;
        for (size_t at = 0; mount_lines_next(buffer_slice(&frame->bytes), &at, &mount);) {
            bool *is = idmap_obtain(&files->devices, makedev(mount.major, mount.minor), sizeof *is);
            if (is)
                *is = mount_is_tmpfs(&mount);
            else
                source_frame_fail(frame, -ENOMEM);
        }
    }
    const bool *is = idmap_obtain(&files->devices, device, sizeof *is);
    source_frame_fail(frame, is ? 0 : -ENOMEM);
    return is && *is;
}

// Into frame->bytes. -ENOENT for any other file, or one that is closed by now.
static int measure(struct file_sizes *files, struct file_id id, bool is_memfd,
                   struct source_frame *frame)
{
    char path[48];
    struct statx file;
    snprintf(path, sizeof path, "%d/fd/%d", id.pid, id.number);
    if (statx(files->proc_fd, path, AT_STATX_DONT_SYNC,
              STATX_TYPE | STATX_NLINK | STATX_INO | STATX_BLOCKS, &file) < 0)
        return errno == ENOMEM ? -ENOMEM : -ENOENT;
    if (!S_ISREG(file.stx_mode))
        return -ENOENT;
    dev_t device = makedev(file.stx_dev_major, file.stx_dev_minor);
    enum open_file_kind kind = OPEN_DELETED;
    if (is_memfd && file.stx_nlink == 0 && file.stx_dev_major == 0)
        kind = OPEN_MEMFD;
    else if (is_tmpfs(files, id.pid, device, frame))
        kind = OPEN_TMPFS;
    else if (file.stx_nlink > 0)
        return -ENOENT;
    frame->bytes.size = 0;
    int result = buffer_printf(&frame->bytes, "%s %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
                               open_file_words[kind], (uint64_t)file.stx_blocks * BLOCK_BYTES,
                               (uint64_t)device, (uint64_t)file.stx_ino);
    source_frame_fail(frame, result);
    return result;
}

// A file that is deleted later has a new link, and so comes back.
static void take_process(struct file_sizes *files, struct idmap *process,
                         struct source_frame *frame)
{
    IDMAP_FOR_EACH (struct open_descriptor, descriptor, process) {
        struct file_id id = {.kind = FILE_FD_SIZE,
                             .pid = (int32_t)idmap_id(process),
                             .number = (int32_t)idmap_id(descriptor)};
        bool is_open =
            !descriptor->is_closed && (!frame->is_key || descriptor->linked_in == frame->serial);
        int result = is_open ? measure(files, id, descriptor->is_memfd, frame) : -ENOENT;
        source_frame_offer(frame, id, result, &descriptor->sent_as);
        if (result == -ENOENT)
            idmap_remove(process, descriptor);
    }
}

void file_sizes_take(struct file_sizes *files, uint64_t mounts_version, struct source_frame *frame)
{
    // The number of a device that was unmounted is used again.
    if (frame->is_key || mounts_version != files->devices_version)
        idmap_clear(&files->devices, NULL);
    files->devices_version = mounts_version;
    IDMAP_FOR_EACH (struct idmap, process, &files->processes) {
        take_process(files, process, frame);
        if (process->count == 0)
            idmap_remove(&files->processes, process);
    }
}
