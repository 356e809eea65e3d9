#include "cli/exec/proc_mount.h"

#include "base/io.h"
#include "cli/exec/own_pids.h"
#include "moment/new_file.h"
#include "moment/proc_view.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

// The new /proc is put together here, since the real one must be reachable meanwhile. Any folder
// would do, as only we see the mount.
#define STAGE "/dev"
#define FILES STAGE "/files"
#define UNLISTED STAGE "/unlisted"
#define MERGED STAGE "/merged"

#define LIVE ".live"
#define OWN_PIDS 4096
#define MOUNT_FLAGS (MS_NOSUID | MS_NODEV | MS_NOEXEC)
#define FILE_MODE 0644
#define FOLDER_MODE 0755

struct filling {
    struct proc_mount *proc;
    int fd;
};

static int note_pid(void *context, const struct standing_file *file)
{
    bool is_a_tasks = file_kinds[file->id.kind].scope <= SCOPE_THREAD &&
                      slice_starts_with(slice_of(file->path), SLICE(PROC_FOLDER));
    return !is_a_tasks || idmap_obtain(context, (uint64_t)file->id.pid, 1) ? 0 : -ENOMEM;
}

// Gives 1 if this kernel's tmpfs lists the newest name first.
static int lists_backwards(void)
{
    DIR *stage = opendir(STAGE);
    if (!stage)
        return -errno;
    const struct dirent *entry;
    do
        entry = readdir(stage);
    while (entry && entry->d_name[0] == '.');
    bool is_oldest = entry && strcmp(entry->d_name, strrchr(FILES, '/') + 1) == 0;
    closedir(stage);
    return !is_oldest;
}

// ps prints processes as they are listed, which people expect to be by pid.
static int make_process_folders(const struct filling *filling)
{
    int is_backwards = lists_backwards();
    LIST(uint64_t) pids = {0};
    int result = MIN(is_backwards, 0);
    IDMAP_FOR_EACH (const char, entry, &filling->proc->taken_pids)
        if (result == 0)
            result = LIST_PUSH(&pids, idmap_id(entry));
    for (size_t i = 0; i < pids.count && result == 0; i++) {
        char name[24];
        snprintf(name, sizeof name, "%" PRIu64, pids.items[is_backwards ? pids.count - 1 - i : i]);
        result = mkdirat(filling->fd, name, FOLDER_MODE) < 0 ? -errno : 0;
    }
    free(pids.items);
    return result;
}

static int give_to_owner(const struct filling *filling, const struct proc_entry *entry)
{
    if (fchownat(filling->fd, entry->path, entry->uid, entry->gid, 0) == 0)
        return 0;
    if (errno != EINVAL && errno != EPERM)
        return -errno;
    filling->proc->lacks_owners |= entry->uid != geteuid();
    return 0;
}

static int make_entry(void *context, const struct proc_entry *entry)
{
    const struct filling *filling = context;
    if (entry->type == PROC_OWNER)
        return give_to_owner(filling, entry);
    return entry->type == PROC_LINK
               ? new_link_at(filling->fd, entry->path, entry->bytes.data, FILE_MODE)
               : new_file_at(filling->fd, entry->path, entry->bytes, FILE_MODE);
}

// What a program asks about itself stays real: /dev/stdin and its own path depend on that.
static int link_to_live_proc(int fd)
{
    static const char *const links[][2] = {
        {"self", LIVE "/self"},
        {"thread-self", LIVE "/thread-self"},
        {"mounts", "self/mounts"},
    };
    for (size_t i = 0; i < COUNT_OF(links); i++)
        if (symlinkat(links[i][1], fd, links[i][0]) < 0)
            return -errno;
    return mkdirat(fd, LIVE, FOLDER_MODE) < 0 ? -errno : 0;
}

static int fill(struct proc_mount *proc, const struct moment *moment)
{
    if (mkdir(FILES, FOLDER_MODE) < 0 || mkdir(UNLISTED, FOLDER_MODE) < 0 ||
        mkdir(MERGED, FOLDER_MODE) < 0)
        return -errno;
    CLEANUP(fd_close) int fd = open(FILES, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    struct filling filling = {proc, fd};
    int result = file_tree_visit(&moment->tree, note_pid, &proc->taken_pids);
    if (result == 0)
        result = make_process_folders(&filling);
    if (result == 0)
        result = proc_view_visit(moment, (uint64_t)sysconf(_SC_PAGESIZE), make_entry, &filling);
    return result < 0 ? result : link_to_live_proc(fd);
}

// procps 4's ps refuses to run unless /proc has its pid, yet it should list the moment alone. An
// overlay keeps a folder's listing while somebody has that open, so names that are added below it
// afterwards can be opened but are not listed. With no overlay, ps lists itself as it usually does.
static int merge(struct proc_mount *proc)
{
    if (mount("proctape", MERGED, "overlay", MS_RDONLY | MOUNT_FLAGS,
              "lowerdir=" FILES ":" UNLISTED) < 0)
        return mount(FILES, MERGED, NULL, MS_BIND, NULL) < 0 ? -errno : 0;
    proc->listing = opendir(MERGED);
    return proc->listing && readdir(proc->listing) ? 0 : -errno;
}

static int link_own_pid(const struct proc_mount *proc, pid_t pid, bool is_self)
{
    char path[64];
    char target[32];
    snprintf(path, sizeof path, "%s/%d", proc->listing ? UNLISTED : FILES, (int)pid);
    snprintf(target, sizeof target, LIVE "/%d", (int)pid);
    bool is_taken = idmap_find(&proc->taken_pids, (uint64_t)pid) != NULL;
    return is_taken || symlink(is_self ? "self" : target, path) == 0 ? 0 : -errno;
}

// In a container that masks parts of its /proc, we may not mount another. The old one numbers our
// processes differently, and so can stand in only for COMMAND itself.
static int add_own_processes(const struct proc_mount *proc)
{
    pid_t first = own_pids_skip_taken(&proc->taken_pids);
    if (first < 0)
        return first;
    if (mount("proc", MERGED "/" LIVE, "proc", MOUNT_FLAGS, NULL) < 0)
        return mount("/proc", MERGED "/" LIVE, NULL, MS_BIND | MS_REC, NULL) < 0
                   ? -errno
                   : link_own_pid(proc, first, true);
    int result = 0;
    for (pid_t pid = first; pid < first + OWN_PIDS && result == 0; pid++)
        result = link_own_pid(proc, pid, false);
    return result;
}

int proc_mount_make(struct proc_mount *proc, const struct moment *moment)
{
    if (mount("proctape", STAGE, "tmpfs", MOUNT_FLAGS, "mode=755") < 0)
        return -errno;
    mode_t mask = umask(0);
    int result = fill(proc, moment);
    umask(mask);
    if (result == 0)
        result = merge(proc);
    if (result == 0)
        result = add_own_processes(proc);
    if (result < 0)
        return result;
    if (mount(NULL, STAGE, NULL, MS_REMOUNT | MS_RDONLY | MOUNT_FLAGS, NULL) < 0 ||
        mount(MERGED, "/proc", NULL, MS_BIND | MS_REC, NULL) < 0 || umount2(STAGE, MNT_DETACH) < 0)
        return -errno;
    return 0;
}
