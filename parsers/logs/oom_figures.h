// The figures of an OOM report that say what the memory was: Mem-Info, or a cgroup's statistics.
#pragma once

#include "parsers/cursor.h"

enum oom_memory {
    OOM_TOTAL, // RAM, less what is reserved
    OOM_FREE,
    OOM_ANON,  // without shmem
    OOM_CACHE, // with shmem
    OOM_SHMEM,
    OOM_SLAB_RECLAIMABLE,
    OOM_SLAB_UNRECLAIMABLE,
    OOM_SLAB,
    OOM_PAGE_TABLES,
    OOM_KERNEL_STACK,
    OOM_SOCKETS,
    OOM_HUGETLB,
    OOM_UNEVICTABLE,
    OOM_SWAP_TOTAL,
    OOM_SWAP_FREE,
    OOM_MEMORY_COUNT,

    // These only go into the ones above.
    OOM_ANON_LISTS = OOM_MEMORY_COUNT, // with shmem
    OOM_FILE_LISTS,                    // without it
    OOM_RESERVED,
    OOM_FREE_BLOCK, // the size of the first block of a free list, which is a page
    OOM_FIGURE_COUNT
};

struct oom_figure {
    enum oom_memory what;
    bool of_cgroup;
    bool in_pages;   // else in kB
    bool is_part;    // of a sum: over zones, over lists or over a cgroup's descendants
    uint64_t amount; // at most OOM_MAX_AMOUNT
};

#define OOM_MAX_AMOUNT BIT(42)

// At the start of a word.
/*@ requires sound(*c);
    assigns c->at, *out;
    ensures advanced(\old(*c), *c);
    ensures \result ==> out->what < OOM_FIGURE_COUNT; */
bool oom_figure_scan(struct cursor *c, struct oom_figure *out);

// Starts zeroed.
struct oom_totals {
    uint32_t present; // a bit for each oom_memory
    uint64_t pages[OOM_FIGURE_COUNT];
    uint64_t kb[OOM_FIGURE_COUNT];
};

// Adds every figure of a line.
/*@ requires sound(line);
    assigns *totals; */
void oom_totals_add(struct oom_totals *totals, struct cursor line);

// Gives a mask of those that are known.
/*@ requires \valid(kb + (0 .. OOM_MEMORY_COUNT - 1));
    assigns kb[0 .. OOM_MEMORY_COUNT - 1]; */
uint32_t oom_totals_finish(const struct oom_totals *totals, uint64_t page_kb,
                           uint64_t kb[OOM_MEMORY_COUNT]);
