#include "sampler/listing.h"

#include "base/input_limits.h"
#include "base/io.h"
#include "parsers/cursor.h"
#include "parsers/machine.h"
#include "sampler/host.h"

#include <stdlib.h>
#include <sys/stat.h>

// A fork takes its pid before /proc shows it, so each pid is looked for during at least this long.
#define SETTLING_NS NS_PER_S
#define RESERVED_PIDS 300  // the kernel wraps round to here
#define MOST_PIDS_A_TASK 3 // its own, its process group's and its session's

void listing_done(struct listing *listing)
{
    free(listing->pids.items);
    buffer_done(&listing->bytes);
}

// lxcfs mounts a loadavg of its own, with a last pid that it makes up.
static bool has_kernels_loadavg(const struct proc_root *root)
{
    struct stat folder;
    struct stat file;
    return fstat(root->fd, &folder) == 0 && fstatat(root->fd, "loadavg", &file, 0) == 0 &&
           file.st_dev == folder.st_dev;
}

static bool can_list_part(struct listing *listing, const struct proc_root *root)
{
    return root->own_namespace && has_kernels_loadavg(root) &&
           proc_root_list_range(root, root->self_pid, root->self_pid, &listing->pids) == 0 &&
           listing->pids.count == 1;
}

static struct slice read_file(struct listing *listing, const struct proc_root *root,
                              const char *path)
{
    return file_read_at(root->fd, path, LIMIT_SMALL_FILE_BYTES, &listing->bytes) < 0
               ? SLICE("")
               : buffer_slice(&listing->bytes);
}

static uint64_t read_pid_max(struct listing *listing, const struct proc_root *root)
{
    struct cursor text = cursor_of(read_file(listing, root, "sys/kernel/pid_max"));
    uint64_t pid_max;
    return cursor_unsigned(&text, INT32_MAX, &pid_max) ? pid_max : 0;
}

// Takes note of the last pid. Gives whether the new tasks' pids all lie between `settled_pid` and
// that one.
static bool follow_last_pid(struct listing *listing, const struct proc_root *root, uint64_t forks)
{
    struct proc_loadavg now = {0};
    struct parse_error error;
    int32_t before = listing->last_pid;
    bool known = listing->pid_max > 0 &&
                 loadavg_parse(read_file(listing, root, "loadavg"), &now, &error) == 0;
    listing->last_pid = now.last_pid;
    if (!known || now.last_pid < before ||
        forks + MOST_PIDS_A_TASK * now.tasks + RESERVED_PIDS >= listing->pid_max) {
        listing->settled_pid = listing->recent_pid = 0; // pids may have wrapped round
        return false;
    }
    // A task can ask for its pid, as under CRIU. Inside a namespace, the host's forks hide that.
    bool has_chosen_pid = root->first_namespace && forks > (uint64_t)(now.last_pid - before);
    return listing->settled_pid > 0 && !has_chosen_pid;
}

static void age(struct listing *listing)
{
    uint64_t now_ns = host_boottime_ns();
    if (listing->recent_pid > 0 && now_ns - listing->aged_ns < SETTLING_NS)
        return;
    listing->settled_pid = listing->recent_pid;
    listing->recent_pid = listing->last_pid;
    listing->aged_ns = now_ns;
}

int listing_take_whole(struct listing *listing, const struct proc_root *root)
{
    int result = folder_list_numbers(root->fd, ".", &listing->pids);
    listing->is_whole = result == 0;
    return result;
}

int listing_update(struct listing *listing, const struct proc_root *root, struct slice proc_stat,
                   bool wants_whole)
{
    struct parse_error error;
    uint64_t before = listing->forks;
    if (fork_count_parse(proc_stat, &listing->forks, &error) < 0)
        listing->forks = 0;
    listing->is_whole = wants_whole || listing->forks == 0 || before == 0;
    if (listing->is_whole)
        listing->pid_max = can_list_part(listing, root) ? read_pid_max(listing, root) : 0;
    listing->pids.count = 0;

    int result = 0;
    if (listing->is_whole || listing->forks != before) {
        listing->is_whole |= !follow_last_pid(listing, root, before ? listing->forks - before : 0);
        result = listing->is_whole ? folder_list_numbers(root->fd, ".", &listing->pids)
                                   : proc_root_list_range(root, listing->settled_pid + 1,
                                                          listing->last_pid, &listing->pids);
    }
    age(listing);
    if (result < 0) {
        listing->is_whole = false;
        listing->forks = 0; // so that the next one is whole
    }
    return result;
}
