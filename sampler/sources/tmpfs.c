#include "sampler/sources/tmpfs.h"

#include "base/idmap.h"
#include "parsers/cgroup_memory.h"
#include "parsers/machine.h"

#include <inttypes.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <xxhash.h>

static void forget_mounts(struct tmpfs_source *tmpfs)
{
    for (size_t i = 0; i < tmpfs->mounts.count; i++)
        buffer_done(&tmpfs->mounts.items[i].path);
    tmpfs->mounts.count = 0;
}

void tmpfs_done(struct tmpfs_source *tmpfs)
{
    forget_mounts(tmpfs);
    free(tmpfs->mounts.items);
}

void tmpfs_see_meminfo(struct tmpfs_source *tmpfs, struct slice meminfo)
{
    size_t offset = 0;
    struct keyed_value line;
    struct parse_error error;
    while (keyed_value_next(meminfo, &offset, &line, &error) > 0) {
        if (slice_equals(line.key, SLICE("Shmem"))) {
            tmpfs->is_still &= line.value == tmpfs->shmem_kb;
            tmpfs->shmem_kb = line.value;
            return;
        }
    }
    tmpfs->is_still = false;
}

// Looking up a name in any other kind of file system can wait for a server or a daemon.
static bool is_local(const struct mount_line *mount)
{
    static const char *const types[] = {
        "bcachefs", "btrfs", "erofs", "ext2",     "ext3",  "ext4", "f2fs", "jffs2", "overlay",
        "proc",     "ramfs", "sysfs", "squashfs", "ubifs", "vfat", "xfs",  "zfs",
    };
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (slice_equals(mount->type, slice_of(types[i])))
            return true;
    return mount_is_tmpfs(mount);
}

static uint64_t path_key(struct slice path)
{
    return XXH3_64bits(path.data, path.size);
}

// The root does not count: we could not run if that did not answer.
static bool leads_through(const struct idmap *points, struct slice path)
{
    for (; path.size > 1; path = cgroup_path_parent(path))
        if (idmap_find(points, path_key(path)))
            return true;
    return false;
}

// A bind mount shows a file system again, and a later mount may cover one.
static int add_mount(struct tmpfs_source *tmpfs, const struct mount_line *line,
                     struct idmap *devices)
{
    dev_t device = makedev(line->major, line->minor);
    if (idmap_find(devices, device))
        return 0;
    struct tmpfs_mount mount = {.escaped_path = line->point};
    struct stat folder;
    int result = mount_path_assign(&mount.path, line->point);
    if (result == 0 && stat(mount.path.data, &folder) == 0 && folder.st_dev == device) {
        result = idmap_obtain(devices, device, 1) ? LIST_PUSH(&tmpfs->mounts, mount) : -ENOMEM;
        if (result == 0)
            return 0;
    }
    buffer_done(&mount.path);
    return result;
}

static int list_mounts(struct tmpfs_source *tmpfs, struct slice table)
{
    struct idmap remote = {0};
    struct idmap devices = {0};
    struct mount_line line;
    int result = 0;
    forget_mounts(tmpfs);
    for (size_t at = 0; result == 0 && mount_lines_next(table, &at, &line);)
        if (!is_local(&line) && !idmap_obtain(&remote, path_key(line.point), 1))
            result = -ENOMEM;
    // A file system goes by a mount of its whole tree, where it has one.
    for (int whole = 1; whole >= 0; whole--)
        for (size_t at = 0; result == 0 && mount_lines_next(table, &at, &line);)
            if (mount_is_tmpfs(&line) && slice_equals(line.root, SLICE("/")) == whole &&
                !leads_through(&remote, line.point))
                result = add_mount(tmpfs, &line, &devices);
    idmap_clear(&remote, NULL);
    idmap_clear(&devices, NULL);
    return result;
}

// A tmpfs without a size does not count its blocks.
static int print_use(const struct tmpfs_mount *mount, struct buffer *text)
{
    struct statfs use;
    if (statfs(mount->path.data, &use) < 0 || use.f_type != TMPFS_MAGIC || use.f_blocks == 0)
        return 0;
    uint64_t block_bytes = (uint64_t)use.f_bsize;
    uint64_t size_bytes = MIN(use.f_blocks, INT64_MAX / block_bytes) * block_bytes;
    return buffer_printf(text, "%" PRIu64 " %" PRIu64 " %.*s\n",
                         (uint64_t)(use.f_blocks - use.f_bfree) * block_bytes, size_bytes,
                         (int)mount->escaped_path.size, mount->escaped_path.data);
}

void tmpfs_take(struct tmpfs_source *tmpfs, const struct mount_table *table,
                struct source_frame *frame)
{
    int result = 0;
    if (table->is_stale || table->version != tmpfs->table_version) {
        result = list_mounts(tmpfs, buffer_slice(&table->text));
        tmpfs->table_version = table->version;
    } else if (tmpfs->is_still && !frame->is_key) {
        return;
    }
    tmpfs->is_still = true;
    frame->bytes.size = 0;
    for (size_t i = 0; i < tmpfs->mounts.count && result == 0; i++)
        result = print_use(&tmpfs->mounts.items[i], &frame->bytes);
    source_frame_fail(frame, result);
    source_frame_offer(frame, (struct file_id){.kind = FILE_TMPFS_USE},
                       frame->bytes.size > 0 ? 0 : -ENOENT, &tmpfs->sent_as);
}
