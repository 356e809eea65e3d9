#include "import/cgroup_trees.h"

#include <stdlib.h>

static int compare_folders(const void *a, const void *b)
{
    return slice_compare((*(const struct file_id *const *)a)->event,
                         (*(const struct file_id *const *)b)->event);
}

int cgroup_trees_number(struct tree_index *tree_index)
{
    LIST(struct file_id *) ids = {0};
    int result = 0;
    for (size_t i = 0; i < tree_index->files.count && result == 0; i++)
        if (tree_index->files.items[i].is.tree == TREE_CGROUP)
            result = LIST_PUSH(&ids, &tree_index->files.items[i].is.id);
    if (ids.count > 0)
        qsort(ids.items, ids.count, sizeof(struct file_id *), compare_folders);
    int32_t number = 0;
    for (size_t i = 0; i < ids.count; i++) {
        number += i == 0 || !slice_equals(ids.items[i - 1]->event, ids.items[i]->event);
        ids.items[i]->number = number;
    }
    free(ids.items);
    return result;
}

// Version 1 has a folder for each hierarchy, such as "/memory". Empty for version 2.
static struct slice find_hierarchy(const struct tree *tree)
{
    for (size_t i = 0; i < tree->count; i++) {
        struct slice folder = tree->files[i].is.id.event;
        if (tree->files[i].is.id.kind == FILE_CGROUP_V1_USAGE) {
            const char *end = memchr(folder.data + 1, '/', folder.size - 1);
            return (struct slice){folder.data, end ? (size_t)(end - folder.data) : 0};
        }
    }
    return SLICE("");
}

static int compare_files(const void *key, const void *file)
{
    return file_id_compare(key, &((const struct found *)file)->is.id);
}

// A folder without it has no memory controller, or was copied as empty files.
static bool has_usage(const struct tree *tree, struct file_id id, enum file_kind usage)
{
    id.kind = usage;
    const struct found *found =
        bsearch(&id, tree->files, tree->count, sizeof *tree->files, compare_files);
    return found && found->file->size > 0;
}

// `folder` has a slash at each end.
static int give_path(struct import *import, int32_t number, struct slice folder)
{
    folder.size -= folder.size > 1;
    int result = buffer_assign(&import->bytes, folder);
    if (result < 0 || (result = buffer_append(&import->bytes, SLICE("\n"))) < 0)
        return result;
    return import_give(import, &(struct file_id){.kind = FILE_CGROUP_PATH, .number = number},
                       buffer_slice(&import->bytes));
}

int cgroup_tree_give(struct import *import, const struct tree *tree)
{
    if (!tree)
        return 0;
    struct slice top = find_hierarchy(tree);
    bool is_v1 = tree_file(tree, FILE_CGROUP_V1_USAGE) != NULL;
    enum file_kind usage = is_v1 ? FILE_CGROUP_V1_USAGE : FILE_CGROUP_CURRENT;
    int result = 0;
    for (size_t i = 0; i < tree->count && result == 0; i++) {
        struct found found = tree->files[i];
        struct slice folder = found.is.id.event;
        if (!slice_starts_with(folder, top) || folder.data[top.size] != '/' ||
            !has_usage(tree, found.is.id, usage))
            continue;
        found.is.id.event = (struct slice){0};
        result = import_give_found(import, &found);
        if (result == 0 && found.is.id.kind == usage)
            result = give_path(import, found.is.id.number,
                               (struct slice){folder.data + top.size, folder.size - top.size});
    }
    return result;
}
