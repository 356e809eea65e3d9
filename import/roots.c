#include "import/roots.h"

#include "import/cgroup_trees.h"
#include "import/page_size.h"
#include "import/root_order.h"
#include "parsers/logs/scan.h"
#include "parsers/scalar.h"

#include <stdio.h>
#include <stdlib.h>

#define LATEST_DATE_S (INT64_MAX / (int64_t)NS_PER_S)

struct root_stream {
    struct import_stream stream;
    struct import *import;
    struct roots roots;
    size_t played;
};

static bool has_bytes(const struct tree *tree)
{
    for (size_t i = 0; i < tree->count; i++)
        if (tree->files[i].file->type == MEMBER_FILE && tree->files[i].file->size > 0)
            return true;
    return false;
}

// Whole seconds, which is all that every kind of archive keeps.
static uint64_t newest_date_ns(const struct tree *tree)
{
    int64_t newest_s = 0;
    for (size_t i = 0; i < tree->count; i++)
        if (tree->files[i].file->type == MEMBER_FILE)
            newest_s = MAX(newest_s, tree->files[i].file->date_s);
    return (uint64_t)MIN(newest_s, LATEST_DATE_S) * NS_PER_S;
}

static int add_root(struct import *import, const struct tree *tree, struct roots *roots)
{
    if (!has_bytes(tree))
        return failure_set(import->reading->failure, -EINVAL,
                           "%s: %.*s holds only empty files, as a plain tar of /proc does; capture "
                           "with 'proctape record' or with proctape-capture.sh",
                           TREE_NAME(tree));
    struct root root = {.tree = tree, .date_ns = newest_date_ns(tree), .complete = true};
    const struct spooled *uptime = tree_file(tree, FILE_UPTIME);
    if (uptime) {
        int result = spool_read(import->spool, uptime, &import->bytes);
        if (result < 0)
            return result;
        struct parse_error error;
        root.has_uptime = uptime_parse(buffer_slice(&import->bytes), &root.time_ns, &error) == 0 &&
                          root.time_ns <= INT64_MAX;
        if (!root.has_uptime)
            read_context_warn(import->reading,
                              "%s: %s is malformed, so the time comes from file dates",
                              tree->input->name, uptime->path);
    }
    if (!root.has_uptime)
        root.time_ns = root.date_ns;
    return LIST_PUSH(&roots->list, root);
}

// The root that a damaged input had reached may lack processes that were not gone.
static void doubt_last_root(struct root *roots, size_t count)
{
    struct root *last = NULL;
    size_t newest = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < roots[i].tree->count; j++) {
            if (roots[i].tree->files[j].file->sequence >= newest) {
                newest = roots[i].tree->files[j].file->sequence;
                last = &roots[i];
            }
        }
    }
    if (last && last->tree->input->damage < 0)
        last->complete = false;
}

static int check_one_clock(const struct import *import, const struct roots *roots)
{
    const struct root *examples[2] = {NULL, NULL};
    for (size_t i = roots->list.count; i > 0; i--)
        examples[roots->list.items[i - 1].has_uptime] = &roots->list.items[i - 1];
    if (!examples[false] || !examples[true])
        return 0;
    return failure_set(import->reading->failure, -EINVAL,
                       "cannot put the samples in order: %s: %.*s has an uptime file, and %s: %.*s "
                       "has only file dates; replay them apart",
                       TREE_NAME(examples[true]->tree), TREE_NAME(examples[false]->tree));
}

static void copy_word(struct slice word, char text[MANIFEST_WORD_SIZE])
{
    snprintf(text, MANIFEST_WORD_SIZE, "%.*s", (int)word.size, word.data);
}

// "Linux version 6.1.0 (builder) (compiler) #1 SMP"
static void take_version(struct slice text, struct manifest *manifest)
{
    struct cursor lines = cursor_text(text, 0);
    struct cursor line;
    struct cursor builder;
    struct slice name;
    struct slice release;
    if (!cursor_filled_line(&lines, &line) || !cursor_word(&line, &name) ||
        !cursor_literal(&line, SLICE(" version ")) || !cursor_word(&line, &release))
        return;
    copy_word(name, manifest->kernel_name);
    copy_word(release, manifest->kernel_release);
    if (cursor_until_last(&line, '#', &builder))
        copy_word(cursor_rest(&(struct cursor){line.data, builder.end, line.end}),
                  manifest->kernel_version);
}

// Lines such as "PAGESIZE 4096".
static void take_settings(struct slice text, struct manifest *manifest)
{
    struct cursor lines = cursor_text(text, 0);
    for (struct cursor line; cursor_filled_line(&lines, &line);) {
        struct slice key;
        uint64_t value;
        if (!cursor_word(&line, &key) || !cursor_blanks(&line) ||
            !cursor_unsigned(&line, NS_PER_S, &value))
            continue;
        if (slice_equals(key, SLICE("PAGESIZE")))
            manifest->page_bytes = value;
        if (slice_equals(key, SLICE("CLK_TCK")))
            manifest->ticks_per_s = value;
    }
}

static int describe_from(struct import *import, const struct spooled *file,
                         void (*take)(struct slice text, struct manifest *manifest))
{
    int result = file ? spool_read(import->spool, file, &import->bytes) : 0;
    if (file && result == 0)
        take(buffer_slice(&import->bytes), &import->manifest);
    return result;
}

// Backwards, so that the earliest root that knows has the last word.
static int describe_machine(struct import *import, const struct roots *roots)
{
    int result = 0;
    for (size_t i = roots->list.count; i > 0 && result == 0; i--) {
        const struct tree *tree = roots->list.items[i - 1].tree;
        const struct tree *settings =
            tree_index_find_beside(&import->tree_index, tree, TREE_SETTINGS);
        result = describe_from(import, tree_file(tree, FILE_VERSION), take_version);
        if (result == 0 && settings)
            result = describe_from(import, settings->files->file, take_settings);
    }
    if (result == 0 && !import->manifest.page_bytes && !import->reading->options->page_bytes)
        result = page_size_work_out(import, roots->list.items->tree, &import->manifest.page_bytes);
    return result;
}

static int find_boot_date(struct import *import, const struct root *root)
{
    const struct spooled *stat = tree_file(root->tree, FILE_CPU_TIMES);
    int result = stat ? spool_read(import->spool, stat, &import->bytes) : 0;
    struct cursor text = cursor_of(buffer_slice(&import->bytes));
    struct cursor before;
    uint64_t boot_s;
    if (stat && result == 0 && scan_past(&text, SLICE("\nbtime "), &before) &&
        cursor_unsigned(&text, LATEST_DATE_S / 2, &boot_s))
        import->boot_date_ns = boot_s * NS_PER_S;
    return result;
}

static int collect(struct import *import, struct roots *roots)
{
    for (size_t i = 0; i < import->tree_index.trees.count; i++) {
        const struct tree *tree = &import->tree_index.trees.items[i];
        int result = tree->kind == TREE_PROC ? add_root(import, tree, roots) : 0;
        if (result < 0)
            return result;
    }
    struct root *list = roots->list.items;
    size_t count = roots->list.count;
    if (count == 0)
        return 0;
    doubt_last_root(list, count);
    int result = check_one_clock(import, roots);
    if (result == 0)
        result = roots_put_in_order(import, roots);
    if (result == 0)
        result = describe_machine(import, roots);
    // Only status gives sizes in kB.
    import->manifest.page_bytes_guessed = !import->manifest.page_bytes &&
                                          tree_file(list->tree, FILE_STAT) &&
                                          !tree_file(list->tree, FILE_STATUS);
    if (result == 0)
        result = find_boot_date(import, &list[count - 1]);
    if (result < 0)
        return result;
    import->latest_known_ns = import->last_root_ns = list[count - 1].time_ns;
    return import_use_clock(import, list->has_uptime ? CLOCK_OF_UPTIME : CLOCK_OF_DATES,
                            list->tree->input->name);
}

static int give_tree(struct import *import, const struct tree *tree)
{
    int result = 0;
    for (size_t i = 0; tree && i < tree->count && result == 0; i++)
        result = import_give_found(import, &tree->files[i]);
    return result;
}

static int play_root(struct import_stream *stream, uint64_t watermark_ns)
{
    struct root_stream *samples = (struct root_stream *)stream;
    struct import *import = samples->import;
    const struct root *root = &samples->roots.list.items[samples->played++];
    stream->next_ns = samples->played < samples->roots.list.count ? root[1].time_ns : NEVER_NS;
    int result = give_tree(import, root->tree);
    if (result == 0)
        result = give_tree(import,
                           tree_index_find_beside(&import->tree_index, root->tree, TREE_CPUFREQ));
    if (result == 0)
        result = cgroup_tree_give(
            import, tree_index_find_beside(&import->tree_index, root->tree, TREE_CGROUP));
    if (result < 0)
        return result;
    return import_commit(import, (struct frame){
                                     .kind = FRAME_DELTA,
                                     .start_ns = root->time_ns,
                                     .realtime_ns = root->has_uptime ? 0 : root->time_ns,
                                     .watermark_ns = watermark_ns,
                                     .complete = root->complete,
                                 });
}

static void free_roots(struct import_stream *stream)
{
    free(((struct root_stream *)stream)->roots.list.items);
    free(stream);
}

int root_stream_open(struct import *import, struct import_stream **out)
{
    struct root_stream *samples = calloc(1, sizeof *samples);
    if (!samples)
        return -ENOMEM;
    *out = &samples->stream;
    samples->import = import;
    samples->stream =
        (struct import_stream){.next_ns = NEVER_NS, .play_sample = play_root, .free = free_roots};
    int result = collect(import, &samples->roots);
    if (samples->roots.list.count > 0)
        samples->stream.next_ns = samples->roots.list.items->time_ns;
    return result;
}
