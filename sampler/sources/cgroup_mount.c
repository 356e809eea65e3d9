#include "sampler/sources/cgroup_mount.h"

#include "base/input_limits.h"
#include "base/io.h"
#include "frame/file_id.h"
#include "parsers/cgroup.h"
#include "parsers/cgroup_memory.h"
#include "parsers/cursor.h"
#include "sampler/system_calls.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define UP "/.."

void cgroup_mount_done(struct cgroup_mount *mount)
{
    fd_close(&mount->fd);
    buffer_done(&mount->folder);
    buffer_done(&mount->top);
    buffer_done(&mount->home);
}

int cgroup_path_append(struct buffer *path, struct slice names)
{
    bool needs_slash = path->size == 0 || (names.size > 0 && path->data[path->size - 1] != '/');
    return buffer_printf(path, "%s%.*s", needs_slash ? "/" : "", (int)names.size,
                         names.size ? names.data : "");
}

static int assign_joined(struct buffer *out, struct slice start, struct slice names)
{
    int result = buffer_assign(out, start);
    return result < 0 ? result : cgroup_path_append(out, names);
}

int cgroup_mount_list(const struct cgroup_mount *mount, const char *folder,
                      int (*visit)(void *context, const char *name), void *context)
{
    CLEANUP(fd_close)
    int fd = openat(mount->fd, cgroup_folder_relative(folder), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    _Alignas(struct dirent) char entries[4096];
    for (ssize_t size; (size = folder_read_entries(fd, entries, sizeof entries)) != 0;) {
        if (size < 0)
            return -errno;
        for (ssize_t at = 0; at < size;) {
            const struct dirent *entry = (const void *)(entries + at);
            at += entry->d_reclen;
            bool is_child = (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) &&
                            strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
            int result = is_child ? visit(context, entry->d_name) : 0;
            if (result != 0)
                return result;
        }
    }
    return 0;
}

// Takes the leading "/.." off, and counts them.
static size_t take_climbs(struct slice *path)
{
    size_t count = 0;
    for (; slice_equals(*path, SLICE(UP)) || slice_starts_with(*path, SLICE(UP "/")); count++)
        *path = (struct slice){path->data + strlen(UP), path->size - strlen(UP)};
    return count;
}

int cgroup_mount_folder_of(const struct cgroup_mount *mount, struct slice path,
                           struct buffer *folder)
{
    struct slice start = SLICE("/");
    struct slice top = buffer_slice(&mount->top);
    if (mount->home.size > 0) {
        start = buffer_slice(&mount->home);
        top = SLICE("/");
        for (size_t climbs = take_climbs(&path); climbs > 0; climbs--)
            start = cgroup_path_parent(start);
    }
    struct slice rest;
    if (start.size == 0 || !cgroup_path_is_within(path, top, &rest))
        return -ENOENT;
    int result = assign_joined(folder, start, rest);
    // No kernel spells a path so, and it would lead out of the mount.
    for (struct slice above = buffer_slice(folder); result == 0 && above.size > 1;
         above = cgroup_path_parent(above))
        if (slice_ends_with(above, SLICE(UP)) || slice_ends_with(above, SLICE("/.")) ||
            slice_ends_with(above, SLICE("/")))
            result = -ENOENT;
    return result;
}

int cgroup_mount_path_of(const struct cgroup_mount *mount, struct slice folder, struct buffer *path)
{
    struct slice rest = {folder.data + 1, folder.size - 1};
    if (mount->home.size == 0)
        return assign_joined(path, buffer_slice(&mount->top), rest);
    int result = 0;
    path->size = 0;
    for (struct slice above = buffer_slice(&mount->home);
         result == 0 && !cgroup_path_is_within(folder, above, &rest);
         above = cgroup_path_parent(above))
        result = buffer_append(path, SLICE(UP));
    return result < 0 ? result : cgroup_path_append(path, rest);
}

struct home_search {
    struct cgroup_mount *mount;
    size_t levels_left;
    struct slice own_path; // within our namespace
    struct buffer bytes;
};

// 1 if we are listed in our own cgroup, taken to lie below mount->home.
static int holds_us(struct home_search *search)
{
    CLEANUP(buffer_done) struct buffer file = {0};
    int result = buffer_printf(&file, ".%s%.*s/cgroup.procs", search->mount->home.data,
                               (int)search->own_path.size, search->own_path.data);
    if (result < 0 ||
        file_read_at(search->mount->fd, file.data, LIMIT_TABLE_FILE_BYTES, &search->bytes) < 0)
        return result;
    struct cursor c = cursor_of(buffer_slice(&search->bytes));
    for (uint64_t pid; cursor_unsigned(&c, INT32_MAX, &pid); cursor_space(&c))
        if (pid == (uint64_t)getpid())
            return 1;
    return 0;
}

static int seek_home(void *context, const char *name) // NOLINT(misc-no-recursion): by levels_left
{
    struct home_search *search = context;
    struct buffer *home = &search->mount->home;
    size_t size = home->size;
    int result = cgroup_path_append(home, slice_of(name));
    search->levels_left--;
    if (result == 0)
        result = search->levels_left == 0
                     ? holds_us(search)
                     : cgroup_mount_list(search->mount, home->data, seek_home, search);
    search->levels_left++;
    if (result <= 0)
        home->size = size;
    return result == -ENOMEM ? result : MAX(result, 0);
}

// The host's mount, seen from a container, says only how far above the container its top is.
static int find_home(struct cgroup_mount *mount)
{
    struct slice top = buffer_slice(&mount->top);
    struct home_search search = {.mount = mount, .levels_left = take_climbs(&top)};
    CLEANUP(buffer_done) struct buffer own = {0};
    struct parse_error error;
    if (search.levels_left == 0 || top.size > 0 ||
        file_read_at(AT_FDCWD, "/proc/self/cgroup", LIMIT_SMALL_FILE_BYTES, &own) < 0 ||
        cgroup_parse(buffer_slice(&own), &search.own_path, &error) < 0)
        return 0;
    int result = cgroup_mount_list(mount, "/", seek_home, &search);
    buffer_done(&search.bytes);
    return result == -ENOMEM ? result : 0;
}

// A hierarchy of version 2 may get the controller later. A plain folder need not have its top's
// files.
static bool open_folder(struct cgroup_mount *mount, bool is_v1)
{
    struct statfs filesystem;
    mount->is_v1 = is_v1;
    mount->fd = open(mount->folder.data, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (mount->fd < 0 || fstatfs(mount->fd, &filesystem) < 0)
        return false;
    mount->is_live = filesystem.f_type == (is_v1 ? CGROUP_SUPER_MAGIC : CGROUP2_SUPER_MAGIC);
    if (is_v1 && filesystem.f_type == CGROUP2_SUPER_MAGIC) // a cgroup that is named "memory"
        fd_close(&mount->fd);
    return mount->fd >= 0;
}

static bool has_controller(const struct mount_line *line, bool is_v1)
{
    return is_v1 ? slice_equals(line->type, SLICE("cgroup")) &&
                       mount_has_option(line, SLICE("memory"))
                 : slice_equals(line->type, SLICE("cgroup2"));
}

// Of several mounts, the one that shows most; of those at one place, the last.
static int open_mounted(struct cgroup_mount *mount, struct slice table, bool is_v1)
{
    struct mount_line best = {0};
    struct mount_line line;
    for (size_t at = 0; mount_lines_next(table, &at, &line);)
        if (has_controller(&line, is_v1) && (!best.root.data || line.root.size < best.root.size ||
                                             slice_equals(line.point, best.point)))
            best = line;
    if (!best.root.data)
        return 0;
    int result = mount_path_assign(&mount->folder, best.point);
    if (result == 0 && !(open_folder(mount, is_v1) && mount->is_live))
        fd_close(&mount->fd);
    return result < 0 ? result : mount_path_assign(&mount->top, best.root);
}

static int open_under(struct cgroup_mount *mount, const char *sys_root, struct slice table,
                      bool is_v1)
{
    mount->folder.size = 0;
    int result = buffer_printf(&mount->folder, "%s/fs/cgroup%s", sys_root, is_v1 ? "/memory" : "");
    if (result < 0 || !open_folder(mount, is_v1)) {
        fd_close(&mount->fd);
        return result;
    }
    char real[PATH_MAX];
    struct slice top = SLICE("/");
    struct mount_line line;
    bool is_mounted = mount->is_live && realpath(mount->folder.data, real);
    for (size_t at = 0; is_mounted && result == 0 && mount_lines_next(table, &at, &line);) {
        result = mount_path_assign(&mount->top, line.point);
        if (result == 0 && strcmp(mount->top.data, real) == 0)
            top = line.root;
    }
    return result < 0 ? result : mount_path_assign(&mount->top, top);
}

int cgroup_mount_open(const char *sys_root, bool only_sys_root, const struct mount_table *table,
                      struct cgroup_mount *mount)
{
    struct slice text = buffer_slice(&table->text);
    int result = 0;
    // On a hybrid machine version 1 has the controller.
    for (int is_v1 = 1; is_v1 >= 0 && result == 0 && mount->fd < 0; is_v1--)
        result = only_sys_root ? open_under(mount, sys_root, text, is_v1)
                               : open_mounted(mount, text, is_v1);
    return result == 0 && mount->fd >= 0 ? find_home(mount) : result;
}
