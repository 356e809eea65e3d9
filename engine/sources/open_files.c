#include "engine/sources/open_files.h"

#include <stdlib.h>

static const enum metric metric_of_kind[OPEN_FILE_KIND_COUNT] = {
    [OPEN_MEMFD] = METRIC_MEMFD,
    [OPEN_TMPFS] = METRIC_OPEN_TMPFS,
    [OPEN_DELETED] = METRIC_OPEN_DELETED,
};

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int compare_identities(const struct open_file *a, const struct open_file *b)
{
    return a->device != b->device ? compare_numbers(a->device, b->device)
                                  : compare_numbers(a->inode, b->inode);
}

// Of two readings of one file, the larger comes first.
static int compare_files(const void *left, const void *right)
{
    const struct open_file *a = left;
    const struct open_file *b = right;
    int order = compare_identities(a, b);
    if (order == 0)
        order = compare_numbers((uint64_t)b->allocated_bytes, (uint64_t)a->allocated_bytes);
    return order ? order : compare_numbers(a->kind, b->kind);
}

static void add_up(struct metric_values *metrics, struct open_file *files, size_t count)
{
    qsort(files, count, sizeof *files, compare_files);
    for (size_t i = 0; i < count; i++) {
        enum metric metric = metric_of_kind[files[i].kind];
        int64_t sum = metric_get(metrics, metric);
        if (i == 0 || compare_identities(&files[i], &files[i - 1]) != 0)
            metric_set(metrics, metric, sum + MIN(files[i].allocated_bytes, INT64_MAX - sum));
    }
}

int open_files_set_metrics(struct metric_values *metrics, struct process_state *state,
                           const struct manifest *manifest)
{
    LIST(struct open_file) files = {0};
    int result = 0;
    IDMAP_FOR_EACH (struct descriptor_state, descriptor, &state->view.descriptors) {
        struct descriptor *view = &descriptor->view;
        view->has_size = file_set_has(&descriptor->files, FILE_FD_SIZE);
        view->size_bytes = descriptor->size.allocated_bytes;
        view->device = descriptor->size.device;
        view->inode = descriptor->size.inode;
        if (view->has_size && result == 0)
            result = LIST_PUSH(&files, descriptor->size);
    }
    // Where sizes were looked for, none found is 0.
    if (manifest->trace_level > 0 && !manifest->foreign && metric_is_present(metrics, METRIC_FDS))
        for (enum open_file_kind kind = 0; kind < OPEN_FILE_KIND_COUNT; kind++)
            metric_set(metrics, metric_of_kind[kind], 0);
    if (files.count > 0)
        add_up(metrics, files.items, files.count);
    free(files.items);
    return result;
}
