#include "parsers/logs/oom_figures.h"

#include "parsers/logs/scan.h"

enum form {
    PAGES,        // key:N
    KB,           // key:NkB
    CGROUP_KB,    // key:NKB, for each descendant; before Linux 5.3
    CGROUP_BYTES, // key N
    PAGES_BEFORE, // N key
};

static const struct {
    char key[24];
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

enum {
    KEY_COUNT = COUNT_OF(keys)
};

/*@ requires sound(*c);
    assigns c->at, *kb;
    ensures advanced(\old(*c), *c); */
static bool scan_bytes_as_kb(struct cursor *c, uint64_t *kb)
{
    uint64_t bytes;
    if (!cursor_unsigned(c, OOM_MAX_AMOUNT * KIB, &bytes))
        return false;
    *kb = bytes / KIB;
    return true;
}

/*@ requires sound(*c) && readable(unit);
    assigns c->at, *amount;
    ensures advanced(\old(*c), *c); */
static bool scan_with_unit(struct cursor *c, struct slice unit, uint64_t *amount)
{
    return cursor_unsigned(c, OOM_MAX_AMOUNT, amount) && scan_words(c, unit);
}

/*@ requires sound(*c) && readable(key);
    assigns c->at, *amount;
    ensures advanced(\old(*c), *c); */
static bool scan_amount(struct cursor *c, struct slice key, enum form form, uint64_t *amount)
{
    if (form == PAGES_BEFORE)
        return scan_with_unit(c, key, amount);
    if (!scan_words(c, key))
        return false;
    if (form == CGROUP_BYTES)
        return scan_bytes_as_kb(c, amount);
    if (form != KB)
        return scan_with_unit(c, form == CGROUP_KB ? SLICE("KB") : SLICE(""), amount);
    cursor_blanks(c);
    return scan_with_unit(c, SLICE("kB"), amount);
}

/*@ requires sound(*c) && row < KEY_COUNT;
    assigns c->at, *out;
    ensures advanced(\old(*c), *c);
    ensures \result ==> out->what < OOM_FIGURE_COUNT; */
static bool scan_keyed(struct cursor *c, size_t row, struct oom_figure *out)
{
    struct cursor ahead = *c;
    enum form form = keys[row].form;
    uint64_t amount = 0;
    // The proof does not look into tables, and so needs the last test.
    if (!scan_amount(&ahead, SLICE_IN(keys[row].key), form, &amount) || !scan_word_ends(ahead) ||
        keys[row].what >= OOM_FIGURE_COUNT)
        return false;
    *out = (struct oom_figure){
        .what = keys[row].what,
        .of_cgroup = form == CGROUP_KB || form == CGROUP_BYTES,
        .in_pages = form == PAGES || form == PAGES_BEFORE,
        .is_part = keys[row].is_part,
        .amount = amount,
    };
    c->at = ahead.at;
    return true;
}

// hugepages_total=N hugepages_free=N hugepages_surp=N hugepages_size=NkB
/*@ requires sound(*c);
    assigns c->at, *out;
    ensures advanced(\old(*c), *c);
    ensures \result ==> out->what < OOM_FIGURE_COUNT; */
static bool scan_huge_pages(struct cursor *c, struct oom_figure *out)
{
    struct cursor ahead = *c;
    uint64_t count;
    uint64_t kb;
    if (!scan_words(&ahead, SLICE("hugepages_total=")) ||
        !cursor_unsigned(&ahead, UINT32_MAX, &count))
        return false;
    ahead.end = ahead.at + MIN(cursor_left(&ahead), 100);
    if (!scan_kb_after(ahead, SLICE("hugepages_size="), &kb) || kb > UINT32_MAX ||
        count * kb > OOM_MAX_AMOUNT)
        return false;
    *out = (struct oom_figure){OOM_HUGETLB, .is_part = true, .amount = count * kb};
    c->at = ahead.at;
    return true;
}

// Only the start of a list, which follows the zone's name: "Normal: 1979*4kB 12*8kB".
/*@ requires sound(*c);
    assigns c->at, *out;
    ensures advanced(\old(*c), *c);
    ensures \result ==> out->what < OOM_FIGURE_COUNT; */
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
    c->at = ahead.at;
    return true;
}

bool oom_figure_scan(struct cursor *c, struct oom_figure *out)
{
    int first = cursor_peek(c);
    bool is_number = first >= '0' && first <= '9';
    /*@ loop invariant row <= KEY_COUNT && advanced(\at(*c, Pre), *c);
        loop assigns row, c->at, *out;
        loop variant KEY_COUNT - row; */
    for (size_t row = 0; row < KEY_COUNT; row++)
        if ((keys[row].form == PAGES_BEFORE ? is_number : first == keys[row].key[0]) &&
            scan_keyed(c, row, out))
            return true;
    return scan_huge_pages(c, out) || scan_free_list(c, out);
}

/*@ assigns \nothing; */
static uint64_t total_with(uint64_t total, struct oom_figure figure)
{
    return MIN((figure.is_part ? total : 0) + figure.amount, OOM_MAX_AMOUNT);
}

/*@ requires figure.what < OOM_FIGURE_COUNT;
    assigns *totals; */
static void add_figure(struct oom_totals *totals, struct oom_figure figure)
{
    if (figure.in_pages)
        totals->pages[figure.what] = total_with(totals->pages[figure.what], figure);
    else
        totals->kb[figure.what] = total_with(totals->kb[figure.what], figure);
    totals->present |= 1U << figure.what;
}

void oom_totals_add(struct oom_totals *totals, struct cursor line)
{
    struct oom_figure figure;
    /*@ loop invariant sound(line);
        loop assigns line.at, figure, *totals;
        loop variant line.end - line.at; */
    do {
        if (oom_figure_scan(&line, &figure))
            add_figure(totals, figure);
    } while (scan_next_word(&line));
}

/*@ assigns \nothing; */
static uint64_t less(uint64_t whole, uint64_t part)
{
    return whole - MIN(whole, part);
}

uint32_t oom_totals_finish(const struct oom_totals *totals, uint64_t page_kb,
                           uint64_t kb[OOM_MEMORY_COUNT])
{
    uint64_t all[OOM_FIGURE_COUNT];
    uint32_t present = totals->present;
    /*@ loop invariant i <= OOM_FIGURE_COUNT;
        loop assigns i, all[0 .. OOM_FIGURE_COUNT - 1];
        loop variant OOM_FIGURE_COUNT - i; */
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
    /*@ loop invariant i <= OOM_MEMORY_COUNT;
        loop assigns i, kb[0 .. OOM_MEMORY_COUNT - 1];
        loop variant OOM_MEMORY_COUNT - i; */
    for (size_t i = 0; i < OOM_MEMORY_COUNT; i++)
        kb[i] = MIN(all[i], OOM_MAX_AMOUNT);
    return present & (BIT(OOM_MEMORY_COUNT) - 1);
}
