#include "history/group/totals.h"

#include "history/amount.h"

#include <assert.h>
#include <errno.h>

// A pool is an idmap that counts its members by size, the largest first.
static uint64_t order_of(int64_t bytes)
{
    return (uint64_t)(INT64_MAX - bytes);
}

static uint64_t largest_in(const struct idmap *pool)
{
    return pool->count ? INT64_MAX - idmap_id(idmap_first(pool)) : 0;
}

static uint64_t pool_id(const struct usage *usage, enum part part)
{
    return usage->parts[part].pool * PART_COUNT + part;
}

static void pool_done(void *pool)
{
    idmap_clear(pool, NULL);
}

void totals_done(struct totals *totals)
{
    idmap_clear(&totals->pools, pool_done);
}

static int join_pool(struct totals *totals, const struct usage *usage, enum part part)
{
    if (usage->parts[part].shared == 0)
        return 0;
    struct idmap *pool = idmap_obtain(&totals->pools, pool_id(usage, part), sizeof *pool);
    if (!pool)
        return -ENOMEM;
    uint64_t before = largest_in(pool);
    size_t *members = idmap_obtain(pool, order_of(usage->parts[part].shared), sizeof *members);
    if (!members)
        return -ENOMEM;
    ++*members;
    totals->sums[part] += largest_in(pool) - before;
    return 0;
}

static void leave_pool(struct totals *totals, const struct usage *usage, enum part part)
{
    if (usage->parts[part].shared == 0)
        return;
    struct idmap *pool = idmap_find(&totals->pools, pool_id(usage, part));
    size_t *members = pool ? idmap_find(pool, order_of(usage->parts[part].shared)) : NULL;
    if (!members) // it could not join, for want of memory
        return;
    uint64_t before = largest_in(pool);
    if (--*members == 0)
        idmap_remove(pool, members);
    totals->sums[part] -= before - largest_in(pool);
    if (pool->count == 0)
        idmap_remove(&totals->pools, pool);
}

int totals_update(struct totals *totals, const struct usage *before, const struct usage *after)
{
    for (enum part part = 0; part < PART_COUNT; part++) {
        assert(after->parts[part].own >= 0 && after->parts[part].shared >= 0);
        totals->sums[part] += (uint64_t)(after->parts[part].own - before->parts[part].own);
        if (before->parts[part].shared == after->parts[part].shared &&
            before->parts[part].pool == after->parts[part].pool)
            continue;
        int result = join_pool(totals, after, part);
        if (result < 0)
            return result;
        leave_pool(totals, before, part);
    }
    return 0;
}

int64_t totals_of(const struct totals *totals, enum part part)
{
    return (int64_t)MIN(totals->sums[part], (uint64_t)AMOUNT_MAX);
}
