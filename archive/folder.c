#include "archive/gather.h"
#include "archive/path.h"
#include "base/io.h"

#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct walk {
    const struct gathering *gathering;
    size_t hidden_size; // of the path up to the folder's own name, which members keep
    size_t unreadable;
    struct failure first_unreadable;
};

#ifdef __linux__
#include <linux/magic.h>
#include <sys/vfs.h>

static bool is_on(const char *path, uint32_t file_system)
{
    struct statfs status;
    return statfs(path, &status) == 0 && (uint32_t)status.f_type == file_system;
}
#else
#define is_on(path, file_system) false
#endif

// Most of a live /proc is about other things.
static bool is_idle_part_of_proc(const FTSENT *entry)
{
    static const char *const useful[] = {"proc", "task", "fd", "fdinfo", "pressure"};
    if (entry->fts_level == FTS_ROOTLEVEL ||
        strspn(entry->fts_name, "0123456789") == entry->fts_namelen)
        return false;
    for (size_t i = 0; i < COUNT_OF(useful); i++)
        if (strcmp(entry->fts_name, useful[i]) == 0)
            return false;
    return is_on(entry->fts_path, PROC_SUPER_MAGIC);
}

// A task that ends, and a file that a task without memory lacks, are normal on a live /proc.
static int note_unreadable(struct walk *walk, const FTSENT *entry, int error)
{
    if (entry->fts_level == FTS_ROOTLEVEL || error == ENOMEM || error == EMFILE || error == ENFILE)
        return failure_set_errno(walk->gathering->spool->failure, -error, "cannot read %s",
                                 entry->fts_path);
    if (error != ENOENT && error != ESRCH) {
        walk->unreadable++;
        failure_set_errno(&walk->first_unreadable, -error, "%s", entry->fts_path);
    }
    return 0;
}

static int gather_link(struct walk *walk, const FTSENT *entry, const struct member *member)
{
    char target[PATH_MAX];
    ssize_t size = readlink(entry->fts_path, target, sizeof target);
    if (size < 0)
        return note_unreadable(walk, entry, errno);
    int result = spool_add(walk->gathering->spool, SLICE(""), member);
    return result < 0 ? result
                      : spool_append(walk->gathering->spool, (struct slice){target, (size_t)size});
}

// The kernel's own files have a size of 0, so each is read to its end.
static int gather_file(struct walk *walk, const FTSENT *entry, const struct member *member,
                       uint64_t max_bytes)
{
    if (member->size > max_bytes)
        return gather_refuse(walk->gathering, member->path);
    CLEANUP(fd_close)
    int fd = open(entry->fts_path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return note_unreadable(walk, entry, errno);
    struct spool *spool = walk->gathering->spool;
    int result = spool_add(spool, SLICE(""), member);
    while (result == 0) {
        char block[32 * KIB];
        ssize_t count = fd_read(fd, block, sizeof block);
        if (count == 0)
            break;
        if (count < 0 || (uint64_t)count > max_bytes) {
            spool_drop_last(spool);
            return count < 0 ? note_unreadable(walk, entry, (int)-count)
                             : gather_refuse(walk->gathering, member->path);
        }
        max_bytes -= (uint64_t)count;
        result = spool_append(spool, (struct slice){block, (size_t)count});
    }
    return result;
}

static int gather_entry(struct walk *walk, const FTSENT *entry)
{
    struct member member = {
        .type = entry->fts_info == FTS_F ? MEMBER_FILE : MEMBER_SYMLINK,
        .path = slice_of(entry->fts_path + walk->hidden_size),
        .size = (uint64_t)entry->fts_statp->st_size,
        .date_s = entry->fts_statp->st_mtime,
    };
    const struct gather_rules *rules = walk->gathering->rules;
    uint64_t max_bytes = rules->max_bytes(member.path);
    if (rules->may_be_saved_trace && rules->may_be_saved_trace(member.path))
        max_bytes = UINT64_MAX;
    if (max_bytes == 0)
        return 0;
    // To read live pages would take them from whoever is tracing.
    if (slice_ends_with(member.path, SLICE("trace_pipe_raw")) &&
        is_on(entry->fts_path, TRACEFS_MAGIC))
        return 0;
    return member.type == MEMBER_FILE ? gather_file(walk, entry, &member, max_bytes)
                                      : gather_link(walk, entry, &member);
}

static int visit(struct walk *walk, FTS *tree, FTSENT *entry)
{
    switch (entry->fts_info) {
    case FTS_D:
        if (is_idle_part_of_proc(entry))
            fts_set(tree, entry, FTS_SKIP);
        return 0;
    case FTS_F:
    case FTS_SL:
        return gather_entry(walk, entry);
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        return note_unreadable(walk, entry, entry->fts_errno);
    default:
        return 0;
    }
}

int gather_folder(const struct gathering *gathering)
{
    char root[PATH_MAX];
    char *roots[] = {root, NULL};
    FTS *tree =
        realpath(gathering->name, root) ? fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL) : NULL;
    if (!tree)
        return failure_set_errno(gathering->spool->failure, -errno, "cannot read %s",
                                 gathering->name);
    struct walk walk = {.gathering = gathering, .hidden_size = path_folder(slice_of(root)).size};
    int result = 0;
    for (FTSENT *entry; result == 0 && (errno = 0, entry = fts_read(tree));)
        result = visit(&walk, tree, entry);
    if (result == 0 && errno != 0)
        result =
            failure_set_errno(gathering->spool->failure, -errno, "cannot read %s", gathering->name);
    fts_close(tree);
    if (result == 0 && walk.unreadable > 0)
        gather_warn(gathering, "%s: %zu of its files could not be read, such as %s",
                    gathering->name, walk.unreadable, walk.first_unreadable.message);
    return result;
}
