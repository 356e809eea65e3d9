#include "sampler/held.h"

#include "base/io.h"
#include "sampler/proc_root.h"

#include <assert.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define SPARE_DESCRIPTORS 32 // for what a sample or a new segment opens and closes
#define MOST_FOR_LATE_READS 512
#define EARLY_TABLE_SIZE 4096

// Once there is a second thread, each doubling of the kernel's table waits for an RCU grace period.
static void grow_table(uint64_t size)
{
    int high = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, (int)MIN(size, EARLY_TABLE_SIZE) - 1);
    fd_close(&high);
}

void held_allow(struct held_descriptors *held, uint64_t count)
{
    struct numbers open_now = {0};
    struct rlimit limit;
    bool known = folder_list_numbers(AT_FDCWD, "/proc/self/fd", &open_now) == 0 &&
                 getrlimit(RLIMIT_NOFILE, &limit) == 0;
    free(open_now.items);
    if (!known)
        return;
    uint64_t others = open_now.count + SPARE_DESCRIPTORS;
    struct rlimit raised = {MIN(others + count + MOST_FOR_LATE_READS, limit.rlim_max),
                            limit.rlim_max};
    if (raised.rlim_cur > limit.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0)
        limit = raised;
    uint64_t room = limit.rlim_cur - MIN(limit.rlim_cur, others);
    held->for_late_reads = MIN(room / 8, MOST_FOR_LATE_READS);
    held->most = MIN(count, room - held->for_late_reads);
    grow_table(MIN(others + held->most, limit.rlim_cur));
}

void held_done(struct held_descriptors *held)
{
    free(held->bits.items);
}

bool held_add(struct held_descriptors *held, int fd)
{
    if (held->count >= held->most)
        return false;
    while (held->bits.count <= (size_t)fd / 8)
        if (LIST_PUSH(&held->bits, 0) < 0)
            return false;
    held->bits.items[fd / 8] |= (uint8_t)BIT(fd % 8);
    held->count++;
    return true;
}

bool held_contains(const struct held_descriptors *held, int fd)
{
    return (size_t)fd / 8 < held->bits.count && (held->bits.items[fd / 8] & BIT(fd % 8));
}

void held_release(struct held_descriptors *held, int *fd)
{
    if (*fd == NOT_HELD)
        return;
    assert(held_contains(held, *fd));
    held->bits.items[*fd / 8] &= (uint8_t)~BIT(*fd % 8);
    held->count--;
    fd_close(fd);
}
