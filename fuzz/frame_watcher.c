#include "fuzz/frame_watcher.h"

#include "fuzz/harness.h"
#include "snapshot/format/entries.h"

static void require_manifest_parses_back(const struct manifest *manifest)
{
    CLEANUP(buffer_done) struct buffer text = {0};
    struct manifest_entry parsed;
    REQUIRE(manifest_entry_print(manifest, &(struct placement){0}, &text) == 0);
    REQUIRE(manifest_entry_parse(buffer_slice(&text), &parsed) == 0);
    REQUIRE(!manifest_difference(manifest, &parsed.manifest));
}

static void require_frame_parses_back(const struct frame *frame)
{
    CLEANUP(buffer_done) struct buffer text = {0};
    CLEANUP(buffer_done) struct buffer again = {0};
    struct note_list storage = {0};
    struct frame_entry entry = {.frame = *frame};
    REQUIRE(frame_entry_print(&entry, &text) == 0);
    REQUIRE(frame_entry_parse(buffer_slice(&text), &storage, &entry) == 0);
    REQUIRE(frame_entry_print(&entry, &again) == 0);
    REQUIRE(slice_equals(buffer_slice(&text), buffer_slice(&again)));
    free(storage.notes.items);
}

static int watch_manifest(void *context, const struct manifest *manifest)
{
    struct frame_watcher *watcher = context;
    REQUIRE(!watcher->has_files && manifest->page_bytes > 0);
    REQUIRE(manifest->ticks_per_s > 0 && manifest->ticks_per_s <= NS_PER_S);
    require_manifest_parses_back(manifest);
    watcher->has_manifest = watcher->needs_key = true;
    return watcher->engine.manifest(watcher->engine.context, manifest);
}

static int watch_file(void *context, const struct file_id *id, struct slice bytes)
{
    struct frame_watcher *watcher = context;
    REQUIRE(watcher->has_manifest && file_kinds[id->kind].max_bytes > 0);
    REQUIRE(bytes.size <= file_kinds[id->kind].max_bytes);
    REQUIRE(file_tree_add(&watcher->tree, id, bytes) == 0);
    watcher->has_files = true;
    char *copy = exact_copy(bytes);
    int result =
        watcher->engine.file(watcher->engine.context, id, (struct slice){copy, bytes.size});
    free(copy);
    return result;
}

static int watch_commit(void *context, const struct frame *frame)
{
    struct frame_watcher *watcher = context;
    REQUIRE(watcher->has_manifest && (frame->kind == FRAME_KEY || !watcher->needs_key));
    REQUIRE(frame->start_ns <= INT64_MAX && frame->end_ns <= INT64_MAX);
    require_frame_parses_back(frame);
    REQUIRE(file_tree_commit(&watcher->tree, frame) == 0);
    watcher->needs_key = watcher->has_files = false;
    return watcher->engine.commit(watcher->engine.context, frame);
}

static void watch_abort(void *context)
{
    struct frame_watcher *watcher = context;
    file_tree_abort(&watcher->tree);
    watcher->needs_key = true;
    watcher->has_files = false;
    watcher->engine.abort(watcher->engine.context);
}

struct frame_consumer frame_watcher_consumer(struct frame_watcher *watcher)
{
    return (struct frame_consumer){watch_manifest, watch_file, watch_commit, watch_abort, watcher};
}

static int require_safe_path(void *context, const struct standing_file *file)
{
    (void)context;
    REQUIRE(file->path[0] != '/' && !strstr(file->path, "/."));
    return 0;
}

static int require_standing(void *tree, const struct file_id *id, struct slice bytes)
{
    (void)bytes;
    REQUIRE(file_tree_find(tree, id));
    return 0;
}

// A window begins with what stands.
static void check_standing_files(struct file_tree *tree)
{
    CLEANUP(frame_notes_done) struct frame_notes notes = {0};
    struct frame_consumer consumer = {.file = require_standing, .context = tree};
    REQUIRE(file_tree_visit(tree, require_safe_path, NULL) == 0);
    file_tree_drop_streams(tree);
    REQUIRE(file_tree_give(tree, &consumer, &notes) == 0);
    REQUIRE(file_tree_note_unsampled(tree, &notes) == 0);
}

void frame_watcher_finish(struct frame_watcher *watcher)
{
    REQUIRE(!watcher->has_files);
    check_standing_files(&watcher->tree);
    file_tree_done(&watcher->tree);
}
