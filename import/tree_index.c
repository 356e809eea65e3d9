#include "import/tree_index.h"

#include <stdlib.h>

// Names such as stat and status occur all over /proc and /sys. Only the likeliest roots count.
enum likelihood {
    UNLIKELY,
    HAS_PROC_FILES,
    HAS_PROCESSES,
    NAMED_PROC,
};

void tree_index_done(struct tree_index *tree_index)
{
    free(tree_index->files.items);
    free(tree_index->trees.items);
}

int file_id_compare(const struct file_id *a, const struct file_id *b)
{
    if (a->pid != b->pid)
        return ORDER_OF(a->pid, b->pid);
    if (a->kind != b->kind)
        return ORDER_OF(a->kind, b->kind);
    return a->number != b->number ? ORDER_OF(a->number, b->number)
                                  : slice_compare(a->event, b->event);
}

// In a root whose own name is a number, the machine's stat has the path of a process's.
static int tell_stats_apart(const struct spool *spool, struct found *found)
{
    const struct slice first_word = SLICE("cpu ");
    CLEANUP(buffer_done) struct buffer start = {0};
    struct spool_reader reader = spool_reader_of(spool, found->file);
    int result = spool_reader_take(&reader, first_word.size, &start);
    if (result == 0 && slice_equals(buffer_slice(&start), first_word))
        found->is = (struct classified){
            TREE_PROC, path_folder(slice_of(found->file->path)), {.kind = FILE_CPU_TIMES}};
    return result;
}

// smemcap takes no status, and has the uid on the process's folder, which so stands in for one.
static bool classify_folder(struct slice path, struct classified *out)
{
    *out = (struct classified){.tree = TREE_PROC, .root = path_folder(path)};
    struct slice name = {path.data + out->root.size, path.size - out->root.size};
    bool is_process =
        file_id_parse_under(SLICE(PROC_FOLDER), name, &out->id) && out->id.kind == FILE_PROCESS;
    out->id.kind = FILE_STATUS;
    return is_process;
}

static bool classify_file(const struct spooled *file, struct classified *out)
{
    if (file->type == MEMBER_FOLDER)
        return classify_folder(slice_of(file->path), out);
    if (!classify_path(slice_of(file->path), out))
        return false;
    if (file->type == MEMBER_SYMLINK && out->id.kind != FILE_EXE && out->id.kind != FILE_FD)
        return false;
    // Links are not measured as they are gathered.
    return file_kind_is_stream(out->id.kind) || file->size <= file_kinds[out->id.kind].max_bytes;
}

static int compare_found(const void *a, const void *b)
{
    const struct found *left = a;
    const struct found *right = b;
    int order = ORDER_OF(left->file->part, right->file->part);
    if (order == 0)
        order = ORDER_OF(left->is.tree, right->is.tree);
    if (order == 0)
        order = slice_compare(left->is.root, right->is.root);
    if (order == 0)
        order = file_id_compare(&left->is.id, &right->is.id);
    return order ? order : ORDER_OF(left->file->type, right->file->type);
}

static int find_files(struct tree_index *tree_index, const struct read_context *reading,
                      const struct spool *spool, const struct opened_input *input)
{
    size_t lost_links = 0;
    const struct spooled *repeated = NULL;
    for (size_t i = input->files.first; i < input->files.end; i++) {
        struct found found = {.file = &spool->files.items[i]};
        if (!classify_file(found.file, &found.is))
            continue;
        if (found.file->type == MEMBER_HARD_LINK) {
            lost_links++;
            continue;
        }
        if (!repeated && found.file->replaces_another)
            repeated = found.file;
        int result = found.is.id.kind == FILE_STAT ? tell_stats_apart(spool, &found) : 0;
        if (result < 0)
            return result;
        tree_index->files.items[tree_index->files.count++] = found;
    }
    if (lost_links > 0)
        read_context_warn(reading, "%s: %zu of its files are hard links to something that it lacks",
                          input->name, lost_links);
    if (repeated)
        read_context_warn(reading,
                          "%s holds %s more than once; only the last file of each path is read. To "
                          "make samples, give each a folder of its own",
                          input->name, repeated->path);
    return 0;
}

static int form_trees(struct tree_index *tree_index, const struct opened_input *input, size_t first)
{
    struct found *files = tree_index->files.items;
    qsort(files + first, tree_index->files.count - first, sizeof *files, compare_found);
    struct tree *tree = NULL;
    size_t end = first;
    for (size_t i = first; i < tree_index->files.count; i++) {
        const struct classified *is = &files[i].is;
        size_t part = files[i].file->part;
        if (!tree || tree->part != part || tree->kind != is->tree ||
            !slice_equals(tree->root, is->root)) {
            int result = LIST_PUSH(&tree_index->trees,
                                   (struct tree){input, part, is->tree, is->root, files + end, 0});
            if (result < 0)
                return result;
            tree = &tree_index->trees.items[tree_index->trees.count - 1];
        } else if (file_id_compare(&files[end - 1].is.id, &is->id) == 0) {
            continue; // a folder, whose process has a real status
        }
        files[end++] = files[i];
        tree->count++;
    }
    tree_index->files.count = end;
    return 0;
}

static enum likelihood likelihood_of(const struct tree *tree)
{
    if (tree->kind != TREE_PROC)
        return UNLIKELY;
    enum likelihood likelihood = UNLIKELY;
    for (size_t i = 0; i < tree->count; i++) {
        enum file_kind kind = tree->files[i].is.id.kind;
        if (tree->files[i].file->type == MEMBER_FOLDER)
            continue;
        if (classify_is_named_proc(tree->root))
            return NAMED_PROC;
        // 7/cmdline may as well be the kernel's command line in a root named 7.
        if (file_kinds[kind].scope != SCOPE_MACHINE && kind != FILE_CMDLINE)
            return HAS_PROCESSES;
        if (kind != FILE_VERSION && kind != FILE_CPU_TIMES)
            likelihood = HAS_PROC_FILES;
    }
    return likelihood;
}

// What lies inside a root is no root: self/task, or a container's /proc under PID/root.
static void drop_false_roots(struct tree_index *tree_index, const struct read_context *reading,
                             size_t first)
{
    struct tree *trees = tree_index->trees.items;
    enum likelihood best = HAS_PROC_FILES;
    for (size_t i = first; i < tree_index->trees.count; i++) {
        enum likelihood likelihood = likelihood_of(&trees[i]);
        best = MAX(best, likelihood);
    }
    size_t end = first;
    bool has_warned = false;
    for (size_t i = first; i < tree_index->trees.count; i++) {
        struct tree tree = trees[i];
        bool is_nested = end > first && tree.part == trees[end - 1].part &&
                         slice_starts_with(tree.root, trees[end - 1].root);
        enum likelihood likelihood = is_nested ? UNLIKELY : likelihood_of(&tree);
        if (tree.kind != TREE_PROC || likelihood == best) {
            trees[end++] = tree;
        } else if (likelihood == HAS_PROCESSES && !has_warned) {
            read_context_warn(
                reading,
                "%s: %.*s is not read: beside a folder called proc, only others of that "
                "name are samples; give it as an input of its own",
                TREE_NAME(&tree));
            has_warned = true;
        }
    }
    tree_index->trees.count = end;
}

int tree_index_take(struct tree_index *tree_index, const struct read_context *reading,
                    const struct spool *spool, const struct opened_input *inputs, size_t count)
{
    // Trees point into the list, so it must not move.
    int result = LIST_RESERVE(&tree_index->files, spool->files.count + 1);
    for (size_t i = 0; i < count && result == 0; i++) {
        size_t first_file = tree_index->files.count;
        size_t first_tree = tree_index->trees.count;
        result = find_files(tree_index, reading, spool, &inputs[i]);
        if (result == 0)
            result = form_trees(tree_index, &inputs[i], first_file);
        drop_false_roots(tree_index, reading, first_tree);
    }
    return result;
}

static int compare_trees(const void *a, const void *b)
{
    const struct tree *left = a;
    const struct tree *right = b;
    if (left->input != right->input)
        return ORDER_OF(left->input, right->input);
    if (left->part != right->part)
        return ORDER_OF(left->part, right->part);
    return left->kind != right->kind ? ORDER_OF(left->kind, right->kind)
                                     : slice_compare(left->root, right->root);
}

const struct tree *tree_index_find_beside(const struct tree_index *tree_index,
                                          const struct tree *proc, enum tree_kind kind)
{
    struct tree key = {
        .input = proc->input, .part = proc->part, .kind = kind, .root = path_folder(proc->root)};
    return bsearch(&key, tree_index->trees.items, tree_index->trees.count, sizeof key,
                   compare_trees);
}

const struct spooled *tree_file(const struct tree *tree, enum file_kind kind)
{
    for (size_t i = 0; i < tree->count; i++)
        if (tree->files[i].is.id.kind == kind && tree->files[i].file->size > 0)
            return tree->files[i].file;
    return NULL;
}
