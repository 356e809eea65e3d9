#include "moment/extract.h"

#include "base/io.h"
#include "frame/commits.h"
#include "frame/tee.h"
#include "moment/moment.h"
#include "moment/new_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define STOP_READING (-ECANCELED)
#define MOST_RANGES_LISTED_BYTES 512

struct search {
    uint64_t wanted;
    bool found;
    struct moment moment;
    // The frames that were passed: those in `ranges`, then `first` up to `next`.
    struct buffer ranges;
    uint64_t first;
    uint64_t next;
};

static void search_done(struct search *search)
{
    moment_done(&search->moment);
    buffer_done(&search->ranges);
}

static int note_range(struct search *search)
{
    if (search->first == search->next || search->ranges.size > MOST_RANGES_LISTED_BYTES)
        return 0;
    return buffer_printf(&search->ranges, "%s%" PRIu64 " to %" PRIu64,
                         search->ranges.size ? ", " : "frames ", search->first, search->next - 1);
}

static int commit_frame(void *context, const struct frame *frame)
{
    struct search *search = context;
    int result = 0;
    if (frame->number != search->next) {
        result = note_range(search);
        search->first = frame->number;
    }
    search->next = frame->number + 1;
    search->found = result == 0 && frame->number == search->wanted;
    return search->found ? STOP_READING : result;
}

struct destination {
    const char *name;
    struct failure *failure;
    int fd;
    struct idmap claimed; // the top folders that we made, by the hash of their name
    uint64_t files;
};

static int refuse_old_folder(const char *folder, struct slice top, struct failure *failure)
{
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/%.*s", folder, (int)top.size, top.data);
    if (lstat(path, &status) < 0)
        return 0;
    return failure_set(failure, -EEXIST,
                       "%s exists, and two trees must not mix; remove it or choose another folder",
                       path);
}

static int refuse_old_tree(const char *folder, struct failure *failure)
{
    int result = refuse_old_folder(folder, SLICE("proc"), failure);
    return result < 0 ? result : refuse_old_folder(folder, SLICE("sys"), failure);
}

static struct slice top_folder_of(const struct standing_file *file)
{
    return (struct slice){file->path, strcspn(file->path, "/")};
}

static int check_file(void *context, const struct standing_file *file)
{
    const struct destination *destination = context;
    return slice_equals(top_folder_of(file), SLICE("proc"))
               ? 0
               : refuse_old_folder(destination->name, top_folder_of(file), destination->failure);
}

// Below a folder that we have just made, and that only we can enter, there is no link to follow.
static int claim_top_folder(struct destination *destination, struct slice top)
{
    char name[FILE_PATH_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)top.size, top.data);
    uint64_t key = XXH3_64bits(top.data, top.size);
    if (idmap_find(&destination->claimed, key))
        return 0;
    if (mkdirat(destination->fd, name, 0700) < 0)
        return -errno;
    return idmap_obtain(&destination->claimed, key, 1) ? 0 : -ENOMEM;
}

static int write_file(void *context, const struct standing_file *file)
{
    struct destination *destination = context;
    destination->files++;
    int result = claim_top_folder(destination, top_folder_of(file));
    if (result == 0)
        result = new_file_at(destination->fd, file->path, buffer_slice(&file->bytes), 0600);
    return result < 0 ? failure_set_errno(destination->failure, result, "cannot write %s/%s",
                                          destination->name, file->path)
                      : 0;
}

static int open_folder(const char *folder)
{
    CLEANUP(buffer_done) struct buffer path = {0};
    int result = buffer_printf(&path, "%s/", folder);
    if (result == 0)
        result = new_folders_at(AT_FDCWD, path.data, 0777);
    if (result < 0)
        return result;
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd < 0 ? -errno : fd;
}

int extract_tree(const struct file_tree *tree, const char *folder, struct failure *failure,
                 uint64_t *files_written)
{
    struct destination destination = {.name = folder, .failure = failure};
    int result = refuse_old_tree(folder, failure);
    if (result == 0)
        result = file_tree_visit(tree, check_file, &destination);
    if (result < 0)
        return result;
    CLEANUP(fd_close) int fd = open_folder(folder);
    if (fd < 0)
        return failure_set_errno(failure, fd, "cannot write to %s", folder);
    destination.fd = fd;
    result = file_tree_visit(tree, write_file, &destination);
    idmap_clear(&destination.claimed, NULL);
    *files_written = destination.files;
    return result;
}

int extract_frame(const char *const *paths, size_t count, const struct input_options *options,
                  uint64_t frame, const char *folder, struct failure *failure,
                  uint64_t *files_written)
{
    CLEANUP(search_done) struct search search = {.wanted = frame};
    struct frame_tee tee = {0};
    frame_tee_add(&tee, moment_consumer(&search.moment));
    frame_tee_add(&tee, frame_consumer_of_commits(commit_frame, &search));
    struct frame_consumer consumer = frame_tee_consumer(&tee);
    struct input_options snapshots_only = *options;
    snapshots_only.snapshots_only = true;
    // Damage that lies after the frame is no failure here.
    struct failure reading = {0};
    int result = refuse_old_tree(folder, failure);
    if (result == 0)
        result = input_read(paths, count, &snapshots_only, &consumer, &reading);
    if (search.found)
        return extract_tree(&search.moment.tree, folder, failure, files_written);
    if (result < 0)
        return failure_set(failure, result, "%s", reading.message);
    result = note_range(&search);
    if (result < 0)
        return result;
    return failure_set(failure, -ENOENT, "there is no frame %" PRIu64 " in %s%s, only %s", frame,
                       paths[0], count > 1 ? " and the rest" : "",
                       search.ranges.size ? search.ranges.data : "a manifest");
}
