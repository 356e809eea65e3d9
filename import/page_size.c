#include "import/page_size.h"

#include "parsers/machine.h"
#include "parsers/smaps.h"
#include "parsers/stat.h"
#include "parsers/statm.h"
#include "parsers/status.h"

#define ENOUGH_VOTES 32
#define TELLING_SIZES 8 // as many are all multiples of four pages once in 65,536 times

static const uint64_t page_sizes[] = {4 * KIB, 8 * KIB, 16 * KIB, 64 * KIB, 256 * KIB};

struct amount {
    double bytes;
    double pages;
};

// Of one process, or of the machine.
struct figures {
    struct amount mapped;
    struct amount resident;
};

struct poll {
    size_t votes[COUNT_OF(page_sizes)];
    size_t total;
    uint64_t sizes[TELLING_SIZES]; // different ones, of address spaces
    size_t size_count;
    uint64_t size_bits; // those set in any size
};

// The two files were read a moment apart, so they need not agree exactly.
static void vote(struct poll *poll, struct amount amount)
{
    for (size_t i = 0; i < COUNT_OF(page_sizes) && amount.pages > 0; i++) {
        double ratio = amount.bytes / amount.pages / (double)page_sizes[i];
        if (ratio > 0.85 && ratio < 1.15) {
            poll->votes[i]++;
            poll->total++;
        }
    }
}

static void note_size(struct poll *poll, uint64_t bytes)
{
    poll->size_bits |= bytes;
    for (size_t i = 0; i < poll->size_count; i++)
        if (poll->sizes[i] == bytes)
            return;
    if (bytes > 0 && poll->size_count < TELLING_SIZES)
        poll->sizes[poll->size_count++] = bytes;
}

static double keyed_value(struct slice text, struct slice key)
{
    struct parse_error error;
    struct keyed_value line;
    for (size_t offset = 0; keyed_value_next(text, &offset, &line, &error) > 0;)
        if (slice_equals(line.key, key))
            return (double)line.value;
    return 0;
}

static void take_stat(struct slice text, struct figures *figures, struct poll *poll)
{
    struct parse_error error;
    struct proc_stat stat;
    if (stat_parse(text, &stat, &error) < 0)
        return;
    figures->mapped.bytes = (double)stat.vsize_bytes;
    figures->resident.pages = (double)stat.rss_pages;
    note_size(poll, stat.vsize_bytes);
}

static void take_statm(struct slice text, struct figures *figures, struct poll *poll)
{
    (void)poll;
    struct parse_error error;
    struct proc_statm statm;
    if (statm_parse(text, &statm, &error) == 0) {
        figures->mapped.pages = (double)statm.size_pages;
        figures->resident.pages = (double)statm.resident_pages;
    }
}

static void take_status(struct slice text, struct figures *figures, struct poll *poll)
{
    struct parse_error error;
    struct proc_status status;
    if (status_parse(text, &status, &error) < 0)
        return;
    if (status.present & BIT(STATUS_VM_SIZE_KB)) {
        figures->mapped.bytes = (double)status.values[STATUS_VM_SIZE_KB] * KIB;
        note_size(poll, status.values[STATUS_VM_SIZE_KB] * KIB);
    }
    if (status.present & BIT(STATUS_VM_RSS_KB))
        figures->resident.bytes = (double)status.values[STATUS_VM_RSS_KB] * KIB;
}

static void take_smaps(struct slice text, struct figures *figures, struct poll *poll)
{
    (void)poll;
    struct parse_error error;
    struct smaps_usage usage;
    if (smaps_total(text, &usage, &error) == 0 && usage.present & BIT(SMAPS_RSS))
        figures->resident.bytes = (double)usage.kb[SMAPS_RSS] * KIB;
}

static void take_meminfo(struct slice text, struct figures *figures, struct poll *poll)
{
    (void)poll;
    figures->resident.bytes = keyed_value(text, SLICE("MemFree")) * KIB;
}

static void take_vmstat(struct slice text, struct figures *figures, struct poll *poll)
{
    (void)poll;
    figures->resident.pages = keyed_value(text, SLICE("nr_free_pages"));
}

static void (*const takers[FILE_KIND_COUNT])(struct slice, struct figures *, struct poll *) = {
    [FILE_STAT] = take_stat,     [FILE_STATM] = take_statm,     [FILE_STATUS] = take_status,
    [FILE_SMAPS] = take_smaps,   [FILE_MEMINFO] = take_meminfo, [FILE_SMAPS_ROLLUP] = take_smaps,
    [FILE_VMSTAT] = take_vmstat,
};

// In a container, meminfo may be its own and vmstat the host's, so processes are asked first.
static int take_poll(struct import *import, const struct tree *tree, struct poll *poll)
{
    struct figures figures = {0};
    for (size_t i = tree->count; i-- > 0 && poll->total < ENOUGH_VOTES;) {
        const struct found *found = &tree->files[i];
        const struct file_id *id = &found->is.id;
        if (takers[id->kind] && found->file->size <= file_kinds[id->kind].max_bytes &&
            (id->pid != 0 || poll->total == 0)) {
            int result = spool_read(import->spool, found->file, &import->bytes);
            if (result < 0)
                return result;
            takers[id->kind](buffer_slice(&import->bytes), &figures, poll);
        }
        if (i == 0 || tree->files[i - 1].is.id.pid != id->pid) {
            vote(poll, figures.mapped);
            vote(poll, figures.resident);
            figures = (struct figures){0};
        }
    }
    return 0;
}

int page_size_work_out(struct import *import, const struct tree *tree, uint64_t *page_bytes)
{
    struct poll poll = {0};
    int result = take_poll(import, tree, &poll);
    // Without votes: every address space is made of whole pages.
    uint64_t common = poll.size_count == TELLING_SIZES ? poll.size_bits & -poll.size_bits : 0;
    for (size_t i = 0; i < COUNT_OF(page_sizes) && result == 0; i++)
        if (poll.total > 0 ? poll.votes[i] > poll.total / 2 : page_sizes[i] == common)
            *page_bytes = page_sizes[i];
    return result;
}
