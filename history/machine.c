#include "history/machine.h"

#include "history/amount.h"
#include "history/history.h"

#include <stdlib.h>

// All that meminfo accounts for. What is left of MemTotal, drivers have taken.
static const enum metric accounted[] = {
    METRIC_MACHINE_FREE,        METRIC_MACHINE_BUFFERS,      METRIC_MACHINE_CACHED,
    METRIC_MACHINE_SWAP_CACHED, METRIC_MACHINE_ANON_PAGES,   METRIC_MACHINE_SLAB,
    METRIC_MACHINE_PAGE_TABLES, METRIC_MACHINE_VMALLOC_USED, METRIC_MACHINE_PERCPU,
    METRIC_MACHINE_HUGETLB,     METRIC_MACHINE_SOCKETS,      METRIC_MACHINE_GPU_TOTAL,
    METRIC_MACHINE_DMA_HEAP,    METRIC_MACHINE_ION,
};

static void free_mount(struct subject *mount)
{
    subject_done(mount);
    free(mount);
}

void machine_history_done(struct machine_history *machine)
{
    subject_done(&machine->subject);
    for (size_t i = 0; i < machine->mounts.count; i++)
        free_mount(machine->mounts.items[i]);
    free(machine->mounts.items);
}

static int64_t page_cache_of(const struct subject *machine)
{
    return subject_last(machine, METRIC_MACHINE_BUFFERS) +
           subject_last(machine, METRIC_MACHINE_CACHED) -
           subject_last(machine, METRIC_MACHINE_SHMEM);
}

// A machine that is really out of memory shows 0 too, but has little free and did not always.
static enum available_doubt doubt_available(const struct machine_history *machine, int64_t estimate)
{
    const struct subject *subject = &machine->subject;
    int64_t total = subject_last(subject, METRIC_MACHINE_TOTAL);
    int64_t available = subject_last(subject, METRIC_MACHINE_AVAILABLE);
    if (!subject_has(subject, METRIC_MACHINE_AVAILABLE))
        return AVAILABLE_MISSING;
    if (available > total)
        return AVAILABLE_ABOVE_TOTAL;
    bool has_room = subject_last(subject, METRIC_MACHINE_FREE) > total / 8 ||
                    (estimate > total / 4 && !machine->available_was_sound);
    return available == 0 && has_room ? AVAILABLE_ZERO : AVAILABLE_SOUND;
}

static int store_used(struct machine_history *machine, uint64_t ts_ns)
{
    struct subject *subject = &machine->subject;
    int64_t total = subject_last(subject, METRIC_MACHINE_TOTAL);
    if (total == 0)
        return 0;
    int64_t unused = subject_last(subject, METRIC_MACHINE_FREE);
    int64_t estimate = unused + MAX(0, page_cache_of(subject));
    enum available_doubt doubt = doubt_available(machine, estimate);
    if (doubt != AVAILABLE_SOUND && (!subject_has(subject, METRIC_MACHINE_FREE) || unused > total))
        doubt = AVAILABLE_UNUSABLE;
    if (doubt != AVAILABLE_SOUND)
        machine->doubt = doubt;

    int64_t available = subject_last(subject, METRIC_MACHINE_AVAILABLE);
    machine->available_was_sound |= doubt == AVAILABLE_SOUND && available > 0;
    if (doubt != AVAILABLE_SOUND) // in a container, the cache may be the host's
        available = estimate > total ? unused : estimate;
    int result = subject_set(subject, METRIC_LIMIT, ts_ns, total);
    return result < 0 || doubt == AVAILABLE_UNUSABLE
               ? result
               : subject_set(subject, METRIC_MEMORY, ts_ns, total - available);
}

static int64_t unaccounted_of(const struct subject *machine)
{
    int64_t sum = 0;
    for (size_t i = 0; i < COUNT_OF(accounted); i++)
        amount_add(&sum, subject_last(machine, accounted[i]));
    return subject_last(machine, METRIC_MACHINE_TOTAL) - sum;
}

static int store_computed(struct machine_history *machine, uint64_t ts_ns)
{
    struct subject *subject = &machine->subject;
    int64_t swap_used = amount_of(subject_last(subject, METRIC_MACHINE_SWAP_TOTAL) -
                                  subject_last(subject, METRIC_MACHINE_SWAP_FREE));
    int64_t huge_pages = subject_last(subject, METRIC_MACHINE_HUGE_PAGES_TOTAL) -
                         subject_last(subject, METRIC_MACHINE_HUGE_PAGES_FREE);
    double huge_page_bytes = (double)subject_last(subject, METRIC_MACHINE_HUGE_PAGE_SIZE);
    bool is_whole = subject_has(subject, METRIC_MACHINE_ANON_PAGES) &&
                    subject_last(subject, METRIC_MACHINE_SLAB) > 0 &&
                    subject_has(subject, METRIC_MACHINE_ACTIVE_FILE) &&
                    subject_has(subject, METRIC_MACHINE_INACTIVE_FILE);
    // MADV_FREE pages lie on the lists of the page cache, and are not counted in it. Locked files
    // are the other way round, so only a change in this figure says anything.
    int64_t lazy_free = subject_last(subject, METRIC_MACHINE_ACTIVE_FILE) +
                        subject_last(subject, METRIC_MACHINE_INACTIVE_FILE) -
                        page_cache_of(subject);
    const struct {
        enum metric metric;
        bool known;
        int64_t value;
    } figures[] = {
        {METRIC_SWAP_USED,
         subject_has(subject, METRIC_MACHINE_SWAP_TOTAL) &&
             subject_has(subject, METRIC_MACHINE_SWAP_FREE),
         swap_used},
        {METRIC_MACHINE_HUGE_PAGES_USED, subject_has(subject, METRIC_MACHINE_HUGE_PAGES_FREE),
         amount_of(amount_round((double)huge_pages * huge_page_bytes))},
        {METRIC_LAZY_FREE, is_whole, lazy_free},
        {METRIC_PRIVATE, is_whole,
         amount_of(subject_last(subject, METRIC_MACHINE_ANON_PAGES) + swap_used - lazy_free)},
        {METRIC_MACHINE_UNACCOUNTED, is_whole, unaccounted_of(subject)},
    };
    int result = store_used(machine, ts_ns);
    for (size_t i = 0; i < COUNT_OF(figures) && result == 0; i++)
        if (figures[i].known)
            result = subject_set(subject, figures[i].metric, ts_ns, figures[i].value);
    return result;
}

// Where a path is in the list of mounts, or belongs.
static size_t mount_position(const struct machine_history *machine, struct slice path)
{
    size_t from = 0;
    for (size_t to = machine->mounts.count; from < to;) {
        size_t middle = from + (to - from) / 2;
        if (slice_compare(buffer_slice(&machine->mounts.items[middle]->name), path) < 0)
            from = middle + 1;
        else
            to = middle;
    }
    return from;
}

// False if every mount has held more.
static bool drop_a_smaller_mount(struct machine_history *machine, int64_t bytes)
{
    struct subject **mounts = machine->mounts.items;
    size_t least = 0;
    for (size_t i = 1; i < machine->mounts.count; i++)
        if (subject_peak(mounts[i], METRIC_MEMORY) < subject_peak(mounts[least], METRIC_MEMORY))
            least = i;
    if (subject_peak(mounts[least], METRIC_MEMORY) >= bytes)
        return false;
    free_mount(mounts[least]);
    memmove(&mounts[least], &mounts[least + 1],
            (--machine->mounts.count - least) * sizeof(struct subject *));
    return true;
}

static int add_mount(struct history *history, struct slice path)
{
    struct machine_history *machine = &history->machine;
    struct subject *mount = calloc(1, sizeof *mount);
    if (!mount)
        return -ENOMEM;
    history_start_subject(history, mount, SUBJECT_MOUNT);
    size_t at = mount_position(machine, path);
    if (buffer_assign(&mount->name, path) < 0 || LIST_PUSH(&machine->mounts, mount) < 0) {
        free_mount(mount);
        return -ENOMEM;
    }
    struct subject **mounts = machine->mounts.items;
    memmove(&mounts[at + 1], &mounts[at],
            (machine->mounts.count - 1 - at) * sizeof(struct subject *));
    mounts[at] = mount;
    return 0;
}

static int take_mount(struct history *history, const struct mount *now, uint64_t ts_ns)
{
    struct machine_history *machine = &history->machine;
    size_t at = mount_position(machine, now->path);
    if (at == machine->mounts.count ||
        !slice_equals(buffer_slice(&machine->mounts.items[at]->name), now->path)) {
        if (machine->mounts.count == MACHINE_MAX_MOUNTS &&
            !drop_a_smaller_mount(machine, now->used_bytes))
            return 0;
        int result = add_mount(history, now->path);
        if (result < 0)
            return result;
        at = mount_position(machine, now->path);
    }
    struct subject *mount = machine->mounts.items[at];
    subject_watched_until(mount, ts_ns, history->span.samples + 1);
    int result = subject_set(mount, METRIC_MEMORY, ts_ns, amount_of(now->used_bytes));
    return result < 0 ? result
                      : subject_set(mount, METRIC_LIMIT, ts_ns, amount_of(now->size_bytes));
}

int machine_history_update(struct history *history, const struct frame_changes *changes,
                           uint64_t ts_ns)
{
    struct machine_history *machine = &history->machine;
    const struct machine_view *view = &changes->machine;
    machine->cpus = MAX(machine->cpus, view->cpu_count);
    int result = 0;
    for (size_t i = 0; i < view->counter_count && result == 0; i++)
        result = subject_take(&machine->subject, view->counters[i].metric, ts_ns,
                              view->counters[i].value);
    for (size_t i = 0; i < changes->mounts.count && result == 0; i++)
        if (changes->mounts.all[i].changed)
            result = take_mount(history, &changes->mounts.all[i], ts_ns);
    return result < 0 ? result : store_computed(machine, ts_ns);
}

const struct subject *machine_history_grown_mount(const struct machine_history *machine,
                                                  uint64_t from_ns, uint64_t to_ns)
{
    const struct subject *grown = NULL;
    int64_t most = 0;
    for (size_t i = 0; i < machine->mounts.count; i++) {
        int64_t rise = subject_rise(machine->mounts.items[i], METRIC_MEMORY, from_ns, to_ns);
        if (rise > most) {
            grown = machine->mounts.items[i];
            most = rise;
        }
    }
    return grown;
}
