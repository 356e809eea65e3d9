#include "frame/file_tree.h"
#include "tests/support/unit.h"

static struct file_id id_of(const char *path)
{
    struct file_id id;
    assert_true(file_id_parse(slice_of(path), &id));
    return id;
}

static void add(struct file_tree *tree, const char *path, const char *bytes)
{
    struct file_id id = id_of(path);
    assert_ok(file_tree_add(tree, &id, slice_of(bytes)));
}

static void commit_with(struct file_tree *tree, enum note_kind kind, const char *path)
{
    struct frame_note note = {kind, id_of(path), 1};
    assert_ok(file_tree_commit(
        tree, &(struct frame){.kind = FRAME_DELTA, .notes = &note, .note_count = 1}));
}

static int list_file(void *text, const struct standing_file *file)
{
    return buffer_printf(text, "%s=%.*s ", file->path, (int)file->bytes.size, file->bytes.data);
}

static void assert_tree(const struct file_tree *tree, const char *expected)
{
    CLEANUP(buffer_done) struct buffer text = {0};
    assert_ok(file_tree_visit(tree, list_file, &text));
    assert_slice_equal(buffer_slice(&text), slice_of(expected));
}

TEST(notes_remove_what_earlier_frames_held)
{
    CLEANUP(file_tree_done) struct file_tree tree = {0};
    add(&tree, "proc/1/stat", "a");
    add(&tree, "proc/1/exe", "b");
    add(&tree, "proc/1/fd/3", "c");
    add(&tree, "proc/1/task/3/comm", "d");
    add(&tree, "proc/1/task/4/comm", "e");
    assert_ok(file_tree_commit(&tree, &(struct frame){.kind = FRAME_KEY}));
    commit_with(&tree, NOTE_GONE, "proc/1/task/3");
    commit_with(&tree, NOTE_ERROR, "proc/1/exe");
    commit_with(&tree, NOTE_READ_AT, "proc/1/stat");
    commit_with(&tree, NOTE_GONE, "proc/9");
    assert_tree(&tree, "proc/1/stat=a proc/1/fd/3=c proc/1/task/4/comm=e ");
    commit_with(&tree, NOTE_ERROR, "proc/1/fd");
    assert_tree(&tree, "proc/1/stat=a proc/1/task/4/comm=e ");

    add(&tree, "proc/1/status", "reused");
    commit_with(&tree, NOTE_GONE, "proc/1");
    assert_tree(&tree, "proc/1/status=reused ");
    assert_non_null(file_tree_find(&tree, &(struct file_id){.kind = FILE_STATUS, .pid = 1}));
    assert_null(file_tree_find(&tree, &(struct file_id){.kind = FILE_STAT, .pid = 1}));
}

TEST(streams_add_up_until_a_key_frame)
{
    CLEANUP(file_tree_done) struct file_tree tree = {0};
    add(&tree, "proc/meminfo", "m");
    add(&tree, "sys/kernel/tracing/trace", "a");
    assert_ok(file_tree_commit(&tree, &(struct frame){.kind = FRAME_KEY}));
    add(&tree, "proc/2/stat", "aborted");
    file_tree_abort(&tree);
    add(&tree, "sys/kernel/tracing/trace", "b");
    assert_ok(file_tree_commit(&tree, &(struct frame){.kind = FRAME_EXTRA}));
    assert_tree(&tree, "proc/meminfo=m sys/kernel/tracing/trace=ab ");
    assert_ok(file_tree_commit(&tree, &(struct frame){.kind = FRAME_DELTA, .complete = true}));
    assert_tree(&tree, "sys/kernel/tracing/trace=ab ");
    assert_ok(file_tree_commit(&tree, &(struct frame){.kind = FRAME_KEY}));
    assert_tree(&tree, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(notes_remove_what_earlier_frames_held),
        cmocka_unit_test(streams_add_up_until_a_key_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
