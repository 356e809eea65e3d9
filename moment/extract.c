#include "moment/extract.h"

#include "base/io.h"
#include "frame/file_tree.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define STOP_READING (-ECANCELED)
#define MOST_RANGES_LISTED_BYTES 512

static const char *const top_folders[] = {"proc", "sys"};

struct search {
    uint64_t wanted;
    bool found;
    struct file_tree tree;
    // The frames that were passed: those in `ranges`, then `first` up to `next`.
    struct buffer ranges;
    uint64_t first;
    uint64_t next;
};

static void search_done(struct search *search)
{
    file_tree_done(&search->tree);
    buffer_done(&search->ranges);
}

static int note_range(struct search *search)
{
    if (search->first == search->next || search->ranges.size > MOST_RANGES_LISTED_BYTES)
        return 0;
    return buffer_printf(&search->ranges, "%s%" PRIu64 " to %" PRIu64,
                         search->ranges.size ? ", " : "frames ", search->first, search->next - 1);
}

static int take_manifest(void *context, const struct manifest *manifest)
{
    (void)context;
    (void)manifest;
    return 0;
}

static int take_file(void *context, const struct file_id *id, struct slice bytes)
{
    return file_tree_add(&((struct search *)context)->tree, id, bytes);
}

static int commit_frame(void *context, const struct frame *frame)
{
    struct search *search = context;
    int result = file_tree_commit(&search->tree, frame);
    if (result == 0 && frame->number != search->next) {
        result = note_range(search);
        search->first = frame->number;
    }
    search->next = frame->number + 1;
    search->found = result == 0 && frame->number == search->wanted;
    return search->found ? STOP_READING : result;
}

static void abort_frame(void *context)
{
    file_tree_abort(&((struct search *)context)->tree);
}

struct destination {
    const char *name;
    struct failure *failure;
    int fd;
    bool owns[COUNT_OF(top_folders)];
    uint64_t files;
};

// Makes each folder that comes before a slash.
static int make_folders(int base, char *path, mode_t mode)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        int result = mkdirat(base, path, mode);
        *slash = '/';
        if (result < 0 && errno != EEXIST)
            return -errno;
    }
    return 0;
}

// Below a folder that we have just made, and that only we can enter, there is no link to follow.
static int claim_top_folder(struct destination *destination, const char *path)
{
    size_t index = !slice_starts_with(slice_of(path), SLICE(PROC_FOLDER));
    if (!destination->owns[index] && mkdirat(destination->fd, top_folders[index], 0700) < 0)
        return -errno;
    destination->owns[index] = true;
    return 0;
}

static int create_file(struct destination *destination, const struct standing_file *file)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int result = claim_top_folder(destination, file->path);
    if (result < 0 || (result = make_folders(destination->fd, file->path, 0700)) < 0)
        return result;
    int fd = openat(destination->fd, file->path, flags, 0600);
    if (fd < 0)
        return -errno;
    result = fd_write_all(fd, buffer_slice(&file->bytes));
    return close(fd) < 0 && result == 0 ? -errno : result;
}

static int write_file(void *context, const struct standing_file *file)
{
    struct destination *destination = context;
    destination->files++;
    int result = create_file(destination, file);
    return result < 0 ? failure_set_errno(destination->failure, result, "cannot write %s/%s",
                                          destination->name, file->path)
                      : 0;
}

static int refuse_old_files(const char *folder, struct failure *failure)
{
    for (size_t i = 0; i < COUNT_OF(top_folders); i++) {
        char path[PATH_MAX];
        struct stat status;
        snprintf(path, sizeof path, "%s/%s", folder, top_folders[i]);
        if (lstat(path, &status) == 0)
            return failure_set(failure, -EEXIST,
                               "%s exists, and two trees must not mix; remove it or choose another "
                               "folder",
                               path);
    }
    return 0;
}

static int write_tree(const struct file_tree *tree, const char *folder, struct failure *failure,
                      uint64_t *files_written)
{
    CLEANUP(buffer_done) struct buffer path = {0};
    int result = buffer_printf(&path, "%s/", folder);
    if (result == 0)
        result = make_folders(AT_FDCWD, path.data, 0777);
    CLEANUP(fd_close)
    int fd = result < 0 ? result : open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return failure_set_errno(failure, result < 0 ? result : -errno, "cannot write to %s",
                                 folder);
    struct destination destination = {.name = folder, .failure = failure, .fd = fd};
    result = file_tree_visit(tree, write_file, &destination);
    *files_written = destination.files;
    return result;
}

int extract_frame(const char *const *paths, size_t count, const struct input_options *options,
                  uint64_t frame, const char *folder, struct failure *failure,
                  uint64_t *files_written)
{
    CLEANUP(search_done) struct search search = {.wanted = frame};
    struct frame_consumer consumer = {take_manifest, take_file, commit_frame, abort_frame, &search};
    struct input_options snapshots_only = *options;
    snapshots_only.snapshots_only = true;
    // Damage that lies after the frame is no failure here.
    struct failure reading = {0};
    int result = refuse_old_files(folder, failure);
    if (result == 0)
        result = input_read(paths, count, &snapshots_only, &consumer, &reading);
    if (search.found)
        return write_tree(&search.tree, folder, failure, files_written);
    if (result < 0)
        return failure_set(failure, result, "%s", reading.message);
    result = note_range(&search);
    if (result < 0)
        return result;
    return failure_set(failure, -ENOENT, "there is no frame %" PRIu64 " in %s%s, only %s", frame,
                       paths[0], count > 1 ? " and the rest" : "",
                       search.ranges.size ? search.ranges.data : "a manifest");
}
