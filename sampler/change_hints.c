#include "sampler/change_hints.h"

#include "base/io.h"
#include "parsers/machine.h"

#include <limits.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

void change_hints_init(struct change_hints *hints, bool is_wanted)
{
    *hints = (struct change_hints){.inotify_fd =
                                       is_wanted ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1,
                                   .memory_may_differ = true,
                                   .adjustments_may_differ = true};
}

void change_hints_done(struct change_hints *hints)
{
    fd_close(&hints->inotify_fd);
}

static bool counts_pages_taken_or_given(struct slice key)
{
    static const char *const starts[] = {"pgscan",       "pgsteal",   "pglazyfreed",  "pswp",
                                         "zswp",         "swp",       "oom_kill",     "pgmajfault",
                                         "thp_collapse", "thp_split", "thp_underused"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (key.size > 0 && key.data[0] == starts[i][0] &&
            slice_starts_with(key, slice_of(starts[i])))
            return true;
    return false;
}

// A truncated mapping has no counter of its own.
static void take_vmstat(struct change_hints *hints, struct slice vmstat)
{
    struct change_hints before = *hints;
    struct keyed_value line;
    struct parse_error error;
    hints->events = 0;
    hints->has_counts = false;
    for (size_t offset = 0; keyed_value_next(vmstat, &offset, &line, &error) > 0;) {
        if (slice_equals(line.key, SLICE("nr_mapped"))) {
            hints->mapped_pages = line.value;
        } else if (counts_pages_taken_or_given(line.key)) {
            hints->events += line.value;
            hints->has_counts = true;
        }
    }
    hints->memory_may_differ = !before.has_counts || !hints->has_counts ||
                               hints->events != before.events ||
                               hints->mapped_pages < before.mapped_pages;
}

void change_hints_update(struct change_hints *hints, struct slice vmstat)
{
    take_vmstat(hints, vmstat);
    hints->adjustments_may_differ = false;
    _Alignas(struct inotify_event) char events[4096];
    for (ssize_t size; (size = read(hints->inotify_fd, events, sizeof events)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct inotify_event *event = (const void *)(events + at);
            hints->adjustments_may_differ |= (event->mask & (IN_MODIFY | IN_Q_OVERFLOW)) != 0;
            at += (ssize_t)(sizeof *event + event->len);
        }
    }
}

int change_hints_watch(struct change_hints *hints, const char *proc_root, int32_t pid)
{
    if (hints->inotify_fd < 0)
        return NO_WATCH;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%d/oom_score_adj", proc_root, pid);
    int watch = inotify_add_watch(hints->inotify_fd, path, IN_MODIFY);
    return watch < 0 ? NO_WATCH : watch;
}

void change_hints_unwatch(struct change_hints *hints, int *watch)
{
    if (*watch != NO_WATCH && hints->inotify_fd >= 0)
        inotify_rm_watch(hints->inotify_fd, *watch);
    *watch = NO_WATCH;
}
