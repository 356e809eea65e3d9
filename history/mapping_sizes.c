#include "history/mapping_sizes.h"

#include "history/amount.h"

#include <stdlib.h>

void mapping_sizes_done(struct mapping_sizes *sizes)
{
    free(sizes->list.items);
    buffer_done(&sizes->paths);
    *sizes = (struct mapping_sizes){0};
}

static int64_t bytes_of(const struct smaps_usage *usage, enum smaps_field field)
{
    if (!(usage->present & BIT(field)))
        return 0;
    return (int64_t)(MIN(usage->kb[field], AMOUNT_MAX / KIB) * KIB);
}

static int compare_paths(const void *a, const void *b)
{
    return slice_compare(((const struct mapping_size *)a)->path,
                         ((const struct mapping_size *)b)->path);
}

static void merge_equal_paths(struct mapping_sizes *sizes)
{
    struct mapping_size *items = sizes->list.items;
    if (sizes->list.count == 0)
        return;
    qsort(items, sizes->list.count, sizeof *items, compare_paths);
    size_t kept = 1;
    for (size_t i = 1; i < sizes->list.count; i++) {
        if (slice_equals(items[kept - 1].path, items[i].path)) {
            amount_add(&items[kept - 1].bytes, items[i].bytes);
            amount_add(&items[kept - 1].clean_bytes, items[i].clean_bytes);
        } else {
            items[kept++] = items[i];
        }
    }
    sizes->list.count = kept;
}

static int copy_paths(struct mapping_sizes *sizes)
{
    sizes->paths.size = 0;
    for (size_t i = 0; i < sizes->list.count; i++) {
        int result = buffer_append(&sizes->paths, sizes->list.items[i].path);
        if (result < 0)
            return result;
    }
    size_t offset = 0;
    for (size_t i = 0; i < sizes->list.count; i++) {
        sizes->list.items[i].path.data = sizes->paths.data + offset;
        offset += sizes->list.items[i].path.size;
    }
    return 0;
}

int mapping_sizes_assign(struct mapping_sizes *sizes, const struct mappings *mappings)
{
    int result = LIST_RESERVE(&sizes->list, mappings->list.count);
    if (result < 0)
        return result;
    for (size_t i = 0; i < mappings->list.count; i++) {
        const struct smaps_mapping *mapping = &mappings->list.items[i];
        sizes->list.items[i] = (struct mapping_size){
            mapping->path.size ? mapping->path : SLICE("[anon]"),
            bytes_of(&mapping->usage, SMAPS_RSS) + bytes_of(&mapping->usage, SMAPS_SWAP),
            bytes_of(&mapping->usage, SMAPS_PRIVATE_CLEAN) +
                bytes_of(&mapping->usage, SMAPS_SHARED_CLEAN)};
    }
    sizes->list.count = mappings->list.count;
    merge_equal_paths(sizes);
    result = copy_paths(sizes);
    sizes->present = result == 0;
    return result;
}

static int compare_changes(const void *a, const void *b)
{
    const struct mapping_change *left = a;
    const struct mapping_change *right = b;
    int order = ORDER_DESCENDING(left->after - left->before, right->after - right->before);
    return order ? order : slice_compare(left->path, right->path);
}

int mapping_sizes_compare(const struct mapping_sizes *before, const struct mapping_sizes *after,
                          mapping_changes *changes)
{
    if (!before->present || !after->present)
        return 0;
    for (size_t i = 0, j = 0; i < before->list.count || j < after->list.count;) {
        int order = i == before->list.count ? 1
                    : j == after->list.count
                        ? -1
                        : compare_paths(&before->list.items[i], &after->list.items[j]);
        struct mapping_size old = order <= 0 ? before->list.items[i++] : (struct mapping_size){0};
        struct mapping_size new = order >= 0 ? after->list.items[j++] : (struct mapping_size){0};
        struct slice path = order <= 0 ? old.path : new.path;
        bool is_clean = 2 * llabs(new.clean_bytes - old.clean_bytes) > llabs(new.bytes - old.bytes);
        bool is_clean_file = is_clean && slice_starts_with(path, SLICE("/"));
        struct mapping_change change = {path, old.bytes, new.bytes, is_clean_file};
        int result = old.bytes == new.bytes ? 0 : LIST_PUSH(changes, change);
        if (result < 0)
            return result;
    }
    if (changes->count > 0)
        qsort(changes->items, changes->count, sizeof *changes->items, compare_changes);
    return 0;
}
