#include "sampler/host.h"

#include "base/input_limits.h"
#include "base/io.h"
#include "parsers/cursor.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define MOST_OFFSET_S (INT64_MAX / (int64_t)NS_PER_S - 1)

static uint64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

uint64_t host_boottime_ns(void)
{
    return clock_ns(CLOCK_BOOTTIME);
}

uint64_t host_monotonic_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

uint64_t host_realtime_ns(void)
{
    return clock_ns(CLOCK_REALTIME);
}

uint64_t host_own_cpu_ns(void)
{
    return clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

static void set_word(char word[MANIFEST_WORD_SIZE], const char *text)
{
    snprintf(word, MANIFEST_WORD_SIZE, "%.*s", (int)strcspn(text, "\n"), text);
}

// The line is "boottime SECONDS NANOSECONDS". Without the file there are no time namespaces.
static int64_t read_boottime_offset_ns(void)
{
    char text[256];
    CLEANUP(fd_close) int fd = open("/proc/self/timens_offsets", O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : fd_read(fd, text, sizeof text);
    struct cursor lines = cursor_of((struct slice){text, size > 0 ? (size_t)size : 0});
    for (struct cursor line; cursor_line(&lines, &line);) {
        int64_t seconds;
        int64_t ns;
        if (cursor_literal(&line, SLICE("boottime")) && cursor_blanks(&line) &&
            cursor_signed(&line, -MOST_OFFSET_S, MOST_OFFSET_S, &seconds) && cursor_blanks(&line) &&
            cursor_signed(&line, 0, NS_PER_S, &ns))
            return seconds * (int64_t)NS_PER_S + ns;
    }
    return 0;
}

void host_describe(struct manifest *manifest, bool live)
{
    set_word(manifest->writer, "proctape " PROCTAPE_VERSION_STRING);
    manifest->ticks_per_s = (uint64_t)sysconf(_SC_CLK_TCK);
    manifest->page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
    manifest->word_bytes = sizeof(long);
    manifest->big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

    // The frames' clock is this boot's, whatever the root.
    manifest->boottime_offset_ns = read_boottime_offset_ns();
    char boot_id[64] = {0};
    CLEANUP(fd_close) int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && fd_read(fd, boot_id, sizeof boot_id - 1) > 0)
        set_word(manifest->boot_id, boot_id);

    struct utsname names;
    if (!live || uname(&names) < 0)
        return;
    long cpus = sysconf(_SC_NPROCESSORS_CONF);
    manifest->cpus = cpus < 0 ? 0 : (uint64_t)MIN(cpus, LIMIT_CPUS);
    set_word(manifest->kernel_name, names.sysname);
    set_word(manifest->kernel_release, names.release);
    set_word(manifest->kernel_version, names.version);
    set_word(manifest->architecture, names.machine);
    set_word(manifest->host, names.nodename);
}
