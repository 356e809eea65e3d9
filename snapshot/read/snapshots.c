#include "snapshot/read/snapshots.h"

#include "base/input_limits.h"
#include "snapshot/read/decoder.h"

#include <stdlib.h>

#define MOST_NAMES_LISTED 8 // of one group
#define MOST_GROUPS_LISTED 8
#define YEAR_2000_NS (946684800 * NS_PER_S)

static int add_snapshot(struct snapshots *snapshots, struct listed_snapshot snapshot,
                        struct failure *failure)
{
    if (snapshots->list.count == LIMIT_SNAPSHOTS)
        return failure_set(failure, -E2BIG, "%s: there are more than the limit of %d snapshots",
                           snapshot.input->name, LIMIT_SNAPSHOTS);
    snapshot.sequence = snapshots->list.count;
    return LIST_PUSH(&snapshots->list, snapshot);
}

static bool is_beside(const struct spooled *file, const struct spooled *manifest)
{
    return file->part == manifest->part &&
           strncmp(file->path, manifest->path, strlen(manifest->path) - strlen(LAYOUT_MANIFEST)) ==
               0;
}

// The files are in order of path, so those in the manifest's folder are its neighbours.
static struct spool_range files_beside(const struct spool *spool, struct spool_range all,
                                       size_t manifest)
{
    const struct spooled *files = spool->files.items;
    struct spool_range range = {manifest, manifest};
    while (range.first > all.first && is_beside(&files[range.first - 1], &files[manifest]))
        range.first--;
    while (range.end < all.end && is_beside(&files[range.end], &files[manifest]))
        range.end++;
    return range;
}

int snapshots_find(struct snapshots *snapshots, const struct spool *spool,
                   struct opened_input *input)
{
    if (input->kind == INPUT_SNAPSHOT)
        return add_snapshot(snapshots,
                            (struct listed_snapshot){.input = input, .opening = *input->opening},
                            spool->failure);
    CLEANUP(buffer_done) struct buffer text = {0};
    int result = 0;
    for (size_t i = input->files.first; i < input->files.end && result == 0; i++) {
        const struct spooled *file = &spool->files.items[i];
        struct entry_name entry;
        if (file->type != MEMBER_FILE || !entry_name_parse(slice_of(file->path), &entry) ||
            entry.role != ENTRY_MANIFEST || file->size > entry_max_bytes(&entry))
            continue;
        struct listed_snapshot snapshot = {
            .input = input, .prefix = entry.prefix, .files = files_beside(spool, input->files, i)};
        result = spool_read(spool, file, &text);
        if (result == 0)
            result = decoder_parse_manifest(input->name, buffer_slice(&text), &snapshot.opening,
                                            spool->failure);
        if (result == 0)
            result = add_snapshot(snapshots, snapshot, spool->failure);
    }
    return result;
}

static const char *difference(const struct listed_snapshot *a, const struct listed_snapshot *b)
{
    return manifest_difference(&a->opening.manifest, &b->opening.manifest);
}

static bool leads_group(const struct snapshots *snapshots, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (!difference(&snapshots->list.items[i], &snapshots->list.items[index]))
            return false;
    return true;
}

static int list_group(const struct snapshots *snapshots, size_t leader, struct buffer *text)
{
    const struct listed_snapshot *list = snapshots->list.items;
    size_t count = 0;
    const struct listed_snapshot *last = &list[leader];
    int result = 0;
    for (size_t i = leader; i < snapshots->list.count && result == 0; i++) {
        if (difference(&list[leader], &list[i]))
            continue;
        last = &list[i];
        if (++count < MOST_NAMES_LISTED)
            result = buffer_printf(text, " %s", last->input->name);
    }
    if (result == 0 && count >= MOST_NAMES_LISTED)
        result =
            buffer_printf(text, count > MOST_NAMES_LISTED ? " ... %s" : " %s", last->input->name);
    return result;
}

static int refuse_groups(const struct snapshots *snapshots, struct failure *failure)
{
    CLEANUP(buffer_done) struct buffer text = {0};
    const struct listed_snapshot *list = snapshots->list.items;
    size_t groups = 0;
    int result = 0;
    for (size_t i = 0; i < snapshots->list.count && result == 0; i++) {
        if (!leads_group(snapshots, i))
            continue;
        if (++groups > MOST_GROUPS_LISTED) {
            result = buffer_printf(&text, "; and more");
            break;
        }
        result = i == 0 ? buffer_printf(&text, "group 1:")
                        : buffer_printf(&text, "; group %zu (another %s):", groups,
                                        difference(&list[0], &list[i]));
        if (result == 0)
            result = list_group(snapshots, i, &text);
    }
    if (result < 0)
        return result;
    return failure_set(failure, -EINVAL,
                       "snapshots of different boots or options cannot be joined; take one group "
                       "at a time: %s",
                       text.data);
}

// A host may be renamed between boots, but then its segments are still one series.
static bool is_other_machine(const struct manifest_entry *a, const struct manifest_entry *b)
{
    return !manifest_is_same_boot(&a->manifest, &b->manifest) &&
           strcmp(a->manifest.host, b->manifest.host) != 0 && a->manifest.host[0] &&
           b->manifest.host[0] &&
           (!a->placement.segment || !b->placement.segment ||
            a->placement.segment == b->placement.segment);
}

int snapshots_check(const struct snapshots *snapshots, const struct read_context *reading)
{
    const struct listed_snapshot *list = snapshots->list.items;
    for (size_t i = 1; i < snapshots->list.count; i++) {
        if (!reading->options->joins_unlike && difference(&list[0], &list[i]))
            return refuse_groups(snapshots, reading->failure);
        if (is_other_machine(&list[0].opening, &list[i].opening))
            return failure_set(reading->failure, -EINVAL,
                               "cannot join %s and %s: they are of two machines, %s and %s",
                               list[0].input->name, list[i].input->name,
                               list[0].opening.manifest.host, list[i].opening.manifest.host);
    }
    return 0;
}

static int compare_snapshots(const void *a, const void *b)
{
    const struct listed_snapshot *left = a;
    const struct listed_snapshot *right = b;
    const struct placement *first = &left->opening.placement;
    const struct placement *second = &right->opening.placement;
    int order = ORDER_OF(left->boot_rank, right->boot_rank);
    if (order == 0)
        order = ORDER_OF(manifest_boot_key(&left->opening.manifest),
                         manifest_boot_key(&right->opening.manifest));
    if (order != 0)
        return order;
    if (first->recording_ns != second->recording_ns)
        return ORDER_OF(first->recording_ns, second->recording_ns);
    return first->first_frame != second->first_frame
               ? ORDER_OF(first->first_frame, second->first_frame)
               : ORDER_OF(left->sequence, right->sequence);
}

void snapshots_group_by_boot(struct snapshots *snapshots)
{
    qsort(snapshots->list.items, snapshots->list.count, sizeof(struct listed_snapshot),
          compare_snapshots);
}

size_t snapshots_end_of_boot(const struct snapshots *snapshots, size_t index)
{
    const struct listed_snapshot *list = snapshots->list.items;
    size_t end = index + 1;
    while (end < snapshots->list.count &&
           manifest_is_same_boot(&list[index].opening.manifest, &list[end].opening.manifest))
        end++;
    return end;
}

// A device without a clock of its own starts each boot in 1970, but its segments are numbered on.
void snapshots_order_boots(struct snapshots *snapshots)
{
    struct listed_snapshot *list = snapshots->list.items;
    bool all_dated = true;
    bool all_numbered = true;
    for (size_t i = 0; i < snapshots->list.count; i++) {
        all_dated &= list[i].boot_date_ns >= YEAR_2000_NS;
        all_numbered &= list[i].opening.placement.segment > 0;
    }
    for (size_t first = 0, end; first < snapshots->list.count; first = end) {
        end = snapshots_end_of_boot(snapshots, first);
        uint64_t rank = list[first].boot_date_ns ? list[first].boot_date_ns : UINT64_MAX;
        if (!all_dated && all_numbered)
            rank = list[first].opening.placement.segment;
        for (size_t i = first; i < end; i++)
            list[i].boot_rank = rank;
    }
    snapshots_group_by_boot(snapshots);
}
