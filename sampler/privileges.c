#include "sampler/privileges.h"

#include "base/io.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define STRONGEST_NICE (-20)

// Once future mappings are locked, one past the limit is refused, unless we have CAP_IPC_LOCK.
static bool may_lock_without_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) < 0)
        return false;
    if (limit.rlim_cur >= SIZE_MAX / 2)
        return true;
    size_t size = (size_t)(limit.rlim_cur + MIB);
    void *probe = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return probe != MAP_FAILED && munmap(probe, size) == 0;
}

void privileges_protect_memory(void)
{
    // A machine that is short of memory evicts code first, and would stall us when it matters.
    if (mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT) == 0 && !may_lock_without_limit() &&
        mlockall(MCL_CURRENT | MCL_ONFAULT) < 0)
        munlockall();
    CLEANUP(fd_close) int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    int refused = fd < 0 || fd_write_all(fd, SLICE("-1000")) < 0;
    (void)refused; // it takes CAP_SYS_RESOURCE
}

// A nice value counts only within a cgroup or a session, and fades as the storm grows. Real time
// does neither, but is refused in a cgroup that has no budget for it.
bool privileges_raise_priority(void)
{
    if (sched_getscheduler(0) != SCHED_OTHER || getpriority(PRIO_PROCESS, 0) > 0)
        return false;
    struct sched_param lowest = {.sched_priority = sched_get_priority_min(SCHED_RR)};
    return sched_setscheduler(0, SCHED_RR, &lowest) == 0 ||
           setpriority(PRIO_PROCESS, 0, STRONGEST_NICE) == 0;
}
