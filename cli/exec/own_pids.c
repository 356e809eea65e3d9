#include "cli/exec/own_pids.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#define FREE_PIDS_WANTED 64
#define MOST_PIDS_SKIPPED 8192

// Only some kernels let the next pid be set, but all of them count on.
static pid_t use_a_pid(void)
{
    pid_t pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork): it only exits
    if (pid == 0)
        _exit(0);
    return pid < 0 || waitpid(pid, NULL, 0) < 0 ? -errno : pid;
}

pid_t own_pids_skip_taken(const struct idmap *taken)
{
    uint64_t last = 1;
    IDMAP_FOR_EACH (const char, entry, taken)
        if (idmap_id(entry) <= last + FREE_PIDS_WANTED)
            last = MAX(last, idmap_id(entry));
    pid_t pid = 1;
    for (uint64_t count = 1; pid > 0 && count < MIN(last, MOST_PIDS_SKIPPED); count++)
        pid = use_a_pid();
    return pid < 0 ? pid : pid + 1;
}
