#include "parsers/logs/oom_figures.h"

#include "parsers/logs/scan.h"

enum form {
    PAGES,        // key:N
    KB,           // key:NkB
    CGROUP_KB,    // key:NKB, for each descendant; before Linux 5.3
    CGROUP_BYTES, // key N
    PAGES_BEFORE, // N key
};

static const struct figure_key {
    const char *key;
    enum form form;
    enum oom_memory what;
    bool is_part;
} keys[] = {
    {"active_anon:", PAGES, OOM_ANON_LISTS, true},
    {"Active_anon:", PAGES, OOM_ANON_LISTS, true},
    {"inactive_anon:", PAGES, OOM_ANON_LISTS, true},
    {"active_file:", PAGES, OOM_FILE_LISTS, true},
    {"inactive_file:", PAGES, OOM_FILE_LISTS, true},
    {"unevictable:", PAGES, OOM_UNEVICTABLE, false},
    {"slab_reclaimable:", PAGES, OOM_SLAB_RECLAIMABLE, false},
    {"slab_unreclaimable:", PAGES, OOM_SLAB_UNRECLAIMABLE, false},
    {"slab:", PAGES, OOM_SLAB, false},
    {"shmem:", PAGES, OOM_SHMEM, false},
    {"pagetables:", PAGES, OOM_PAGE_TABLES, false},
    {"free:", PAGES, OOM_FREE, false},
    {"kernel_stack:", KB, OOM_KERNEL_STACK, true},
    {"Free swap =", KB, OOM_SWAP_FREE, false},
    {"Total swap =", KB, OOM_SWAP_TOTAL, false},
    {" pages RAM", PAGES_BEFORE, OOM_TOTAL, false},
    {" pages of RAM", PAGES_BEFORE, OOM_TOTAL, false},
    {" pages reserved", PAGES_BEFORE, OOM_RESERVED, false},
    {" reserved pages", PAGES_BEFORE, OOM_RESERVED, false},
    {"cache:", CGROUP_KB, OOM_CACHE, true},
    {"rss:", CGROUP_KB, OOM_ANON, true},
    {"shmem:", CGROUP_KB, OOM_SHMEM, true},
    {"anon ", CGROUP_BYTES, OOM_ANON, false},
    {"total_rss ", CGROUP_BYTES, OOM_ANON, false},
    {"file ", CGROUP_BYTES, OOM_CACHE, false},
    {"total_cache ", CGROUP_BYTES, OOM_CACHE, false},
    {"shmem ", CGROUP_BYTES, OOM_SHMEM, false},
    {"total_shmem ", CGROUP_BYTES, OOM_SHMEM, false},
    {"slab_reclaimable ", CGROUP_BYTES, OOM_SLAB_RECLAIMABLE, false},
    {"slab_unreclaimable ", CGROUP_BYTES, OOM_SLAB_UNRECLAIMABLE, false},
    {"pagetables ", CGROUP_BYTES, OOM_PAGE_TABLES, false},
    {"kernel_stack ", CGROUP_BYTES, OOM_KERNEL_STACK, false},
    {"sock ", CGROUP_BYTES, OOM_SOCKETS, false},
};

static bool scan_amount(struct cursor *c, const struct figure_key *key, uint64_t *amount)
{
    if (key->form == PAGES_BEFORE)
        return cursor_unsigned(c, OOM_MAX_AMOUNT, amount) && scan_words(c, slice_of(key->key));
    if (!scan_words(c, slice_of(key->key)))
        return false;
    if (key->form == KB)
        cursor_blanks(c);
    bool in_bytes = key->form == CGROUP_BYTES;
    if (!cursor_unsigned(c, OOM_MAX_AMOUNT * (in_bytes ? KIB : 1), amount))
        return false;
    *amount /= in_bytes ? KIB : 1;
    return scan_words(c, slice_of(key->form == KB ? "kB" : key->form == CGROUP_KB ? "KB" : ""));
}

// hugepages_total=N hugepages_free=N hugepages_surp=N hugepages_size=NkB
static bool scan_huge_pages(struct cursor *c, struct oom_figure *out)
{
    struct cursor ahead = *c;
    uint64_t count;
    uint64_t kb;
    if (!scan_words(&ahead, SLICE("hugepages_total=")) ||
        !cursor_unsigned(&ahead, UINT32_MAX, &count))
        return false;
    struct cursor near = ahead;
    cursor_take(&near, MIN(cursor_left(&near), 100), &ahead);
    if (!scan_kb_after(ahead, SLICE("hugepages_size="), &kb) || kb > UINT32_MAX ||
        count * kb > OOM_MAX_AMOUNT)
        return false;
    *out = (struct oom_figure){OOM_HUGETLB, .is_part = true, .amount = count * kb};
    c->at = ahead.at;
    return true;
}

// Only the start of a list, which follows the zone's name: "Normal: 1979*4kB 12*8kB".
static bool scan_free_list(struct cursor *c, struct oom_figure *out)
{
    struct cursor ahead = *c;
    uint64_t count;
    uint64_t kb;
    if (!(scan_words(&ahead, SLICE("Normal: ")) || scan_words(&ahead, SLICE("DMA: ")) ||
          scan_words(&ahead, SLICE("DMA32: "))) ||
        !cursor_unsigned(&ahead, UINT64_MAX, &count) || !cursor_char(&ahead, '*') ||
        !scan_kb(&ahead, &kb) || kb > OOM_MAX_AMOUNT)
        return false;
    *out = (struct oom_figure){OOM_FREE_BLOCK, .amount = kb};
    *c = ahead;
    return true;
}

bool oom_figure_scan(struct cursor *c, struct oom_figure *out)
{
    int first = cursor_peek(c);
    for (const struct figure_key *key = keys; key < keys + COUNT_OF(keys); key++) {
        struct cursor ahead = *c;
        uint64_t amount = 0;
        if ((key->form != PAGES_BEFORE && first != key->key[0]) ||
            !scan_amount(&ahead, key, &amount) || !scan_word_ends(ahead))
            continue;
        *out = (struct oom_figure){
            .what = key->what,
            .of_cgroup = key->form == CGROUP_KB || key->form == CGROUP_BYTES,
            .in_pages = key->form == PAGES || key->form == PAGES_BEFORE,
            .is_part = key->is_part,
            .amount = amount,
        };
        *c = ahead;
        return true;
    }
    return scan_huge_pages(c, out) || scan_free_list(c, out);
}

void oom_totals_add(struct oom_totals *totals, struct cursor line)
{
    do {
        struct oom_figure figure;
        if (!oom_figure_scan(&line, &figure))
            continue;
        uint64_t *total = figure.in_pages ? &totals->pages[figure.what] : &totals->kb[figure.what];
        *total = MIN((figure.is_part ? *total : 0) + figure.amount, OOM_MAX_AMOUNT);
        totals->present |= 1U << figure.what;
    } while (scan_next_word(&line));
}

static uint64_t less(uint64_t whole, uint64_t part)
{
    return whole - MIN(whole, part);
}

uint32_t oom_totals_finish(const struct oom_totals *totals, uint64_t page_kb,
                           uint64_t kb[OOM_MEMORY_COUNT])
{
    uint64_t all[OOM_FIGURE_COUNT];
    uint32_t present = totals->present;
    for (size_t i = 0; i < OOM_FIGURE_COUNT; i++)
        all[i] = totals->kb[i] + totals->pages[i] * page_kb;
    all[OOM_TOTAL] = less(all[OOM_TOTAL], all[OOM_RESERVED]);
    if (present & BIT(OOM_ANON_LISTS)) {
        all[OOM_ANON] = less(all[OOM_ANON_LISTS], all[OOM_SHMEM]);
        present |= BIT(OOM_ANON);
    }
    if (present & BIT(OOM_FILE_LISTS)) {
        all[OOM_CACHE] = all[OOM_FILE_LISTS] + all[OOM_SHMEM];
        present |= BIT(OOM_CACHE);
    }
    if (present & BIT(OOM_SLAB_UNRECLAIMABLE)) {
        all[OOM_SLAB] = all[OOM_SLAB_RECLAIMABLE] + all[OOM_SLAB_UNRECLAIMABLE];
        present |= BIT(OOM_SLAB);
    }
    for (size_t i = 0; i < OOM_MEMORY_COUNT; i++)
        kb[i] = MIN(all[i], OOM_MAX_AMOUNT);
    return present & (BIT(OOM_MEMORY_COUNT) - 1);
}
