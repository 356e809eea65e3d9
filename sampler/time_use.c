#include "sampler/time_use.h"

#include "parsers/cursor.h"
#include "sampler/host.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

int time_use_open(void)
{
    return open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC);
}

void time_use_measure(int fd, struct time_use *use)
{
    use->boottime_ns = host_boottime_ns();
    use->monotonic_ns = host_monotonic_ns();
    struct rusage usage;
    if (getrusage(RUSAGE_THREAD, &usage) == 0)
        use->major_faults = (uint64_t)usage.ru_majflt;

    char text[96];
    ssize_t size = fd < 0 ? 0 : pread(fd, text, sizeof text, 0);
    struct cursor line = cursor_of((struct slice){text, size > 0 ? (size_t)size : 0});
    if (cursor_unsigned(&line, UINT64_MAX, &use->cpu_ns) && cursor_blanks(&line))
        (void)!cursor_unsigned(&line, UINT64_MAX, &use->runnable_ns);
}

static uint64_t less(uint64_t amount, uint64_t part)
{
    return amount - MIN(amount, part);
}

enum gap_cause time_use_blame(const struct time_use *before, const struct time_use *after,
                              uint64_t interval_ns)
{
    uint64_t awake_ns = after->monotonic_ns - before->monotonic_ns;
    uint64_t runnable_ns = after->runnable_ns - before->runnable_ns;
    uint64_t working_ns = after->working_ns - before->working_ns;
    uint64_t writing_ns = after->writing_ns - before->writing_ns;
    uint64_t suspended_ns = less(after->boottime_ns - before->boottime_ns, awake_ns);
    if (after->continues != before->continues && suspended_ns < awake_ns)
        return GAP_STOPPED;

    uint64_t blocked_ns = less(writing_ns, runnable_ns + after->cpu_ns - before->cpu_ns);
    uint64_t lost_ns[GAP_CAUSE_COUNT] = {
        [GAP_SUSPENDED] = suspended_ns,
        [GAP_STARVED] = runnable_ns,
        [GAP_SLOW_OUTPUT] = blocked_ns,
        [GAP_SLOW_SAMPLE] = less(working_ns, runnable_ns + blocked_ns),
    };
    // To wake late, though no CPU was waited for, is to have been frozen or paged out.
    enum gap_cause of_late_waking = after->major_faults != before->major_faults ? GAP_STARVED
                                    : after->cpu_ns == 0                        ? GAP_UNKNOWN
                                                                                : GAP_STOPPED;
    lost_ns[of_late_waking] += less(awake_ns, working_ns + runnable_ns + interval_ns);

    enum gap_cause worst = GAP_UNKNOWN;
    for (enum gap_cause cause = 0; cause < GAP_CAUSE_COUNT; cause++)
        if (lost_ns[cause] > lost_ns[worst])
            worst = cause;
    return worst;
}
