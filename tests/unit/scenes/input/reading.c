// Reads inputs, and writes down the frames that they give. "frames" lists each as the first letter
// of its kind and its start in seconds; `of frame:N` has the rest.
#include "frame/file_tree.h"
#include "import/input.h"
#include "snapshot/read/reader.h"
#include "tests/unit/scenes/input/play.h"

#include <errno.h>
#include <inttypes.h>

static struct inputs *inputs;
static struct input_options options;
static struct failure failure;
static const char *paths[48];
static struct buffer piped;
static struct slice unread;
static size_t block_bytes;
static bool lacks_end;

static size_t frame_count;
static int64_t frames_wanted;
static int64_t manifests;
static int64_t aborts;
static struct buffer warnings;
static struct buffer open_paths;
static struct buffer open_text;
static struct file_tree tree;

void forget_reading(void)
{
    inputs_close(&inputs);
    buffer_done(&piped);
    buffer_done(&warnings);
    buffer_done(&open_paths);
    buffer_done(&open_text);
    file_tree_done(&tree);
    failure = (struct failure){0};
    lacks_end = false;
}

static void take_warning(void *context, const char *message)
{
    (void)context;
    assert_ok(buffer_printf(&warnings, "%s\n", message));
}

static int take_manifest(void *context, const struct manifest *manifest)
{
    (void)context;
    manifests++;
    facts_about("manifest");
    FACT(manifest, page_bytes);
    FACT(manifest, page_bytes_guessed);
    FACT(manifest, ticks_per_s);
    FACT(manifest, big_endian);
    FACT(manifest, boottime_offset_ns);
    fact_text("host", slice_of(manifest->host));
    fact_text("kernel_release", slice_of(manifest->kernel_release));
    fact_text("kernel_version", slice_of(manifest->kernel_version));
    return 0;
}

static int take_file(void *context, const struct file_id *id, struct slice bytes)
{
    (void)context;
    char path[FILE_PATH_SIZE];
    file_id_format(id, path);
    assert_ok(buffer_printf(&open_paths, "%s%s", open_paths.size ? "," : "", path));
    assert_ok(buffer_append(&open_text, bytes));
    return file_tree_add(&tree, id, bytes);
}

// As its line in a snapshot.
static void note_note(const char *key, const struct frame_note *note)
{
    static const char *const kinds[] = {"gone", "error", "read_at", "entries", "stuck", "created"};
    char path[FILE_PATH_SIZE];
    file_id_format(&note->id, path);
    if (note->kind == NOTE_GAP)
        fact_add(key, "gap %s", gap_cause_names[note->value]);
    else
        fact_add(key, note->value ? "%s %s %" PRIu64 : "%s %s", kinds[note->kind], path,
                 note->value);
}

static int take_frame(void *context, const struct frame *frame)
{
    static const char letters[] = {[FRAME_KEY] = 'k', [FRAME_DELTA] = 'd', [FRAME_EXTRA] = 'e'};
    (void)context;
    facts_about("input");
    fact_add("frames", "%c%.12g", letters[frame->kind], (double)frame->start_ns / NS_PER_S);
    facts_about("frame:%zu", frame_count++);
    FACT(frame, start_ns);
    FACT(frame, realtime_ns);
    FACT(frame, complete);
    FACT(frame, has_trace_checksum);
    fact_optional("watermark_ns", frame->watermark_ns != WATERMARK_ALL,
                  (int64_t)frame->watermark_ns);
    fact_text("files", buffer_slice(&open_paths));
    fact_text("text", buffer_slice(&open_text));
    fact_number("bytes", (int64_t)open_text.size);
    fact_list("notes");
    for (size_t i = 0; i < frame->note_count; i++)
        note_note("notes", &frame->notes[i]);
    open_paths.size = open_text.size = 0;
    assert_ok(file_tree_commit(&tree, frame));
    return --frames_wanted == 0 ? -ECANCELED : 0;
}

static void take_abort(void *context)
{
    (void)context;
    aborts++;
    open_paths.size = open_text.size = 0;
    file_tree_abort(&tree);
}

static const struct frame_consumer consumer = {take_manifest, take_file, take_frame, take_abort,
                                               NULL};

static void begin_step(void)
{
    facts_forget();
    facts_about("input");
    fact_list("frames");
    frame_count = 0;
    manifests = aborts = 0;
    frames_wanted = given_number("cancel_after", -1);
    warnings.size = 0;
}

static void end_step(int result)
{
    expect_result(result, failure.message);
    failure.message[0] = '\0';
    facts_expect(SLICE("input"));
    expect_number("count", (int64_t)frame_count);
    expect_number("manifests", manifests);
    expect_number("aborts", aborts);
    expect_number("lacks_end", lacks_end);
    expect_text("warns", buffer_slice(&warnings));
}

static ssize_t read_pipe(void *context, void *data, size_t size)
{
    return source_read_slice(context, data, MIN(size, block_bytes));
}

// With `pipe`, the one input comes so many bytes at a time, and cannot be read again.
static int open_inputs(void)
{
    forget_reading();
    begin_step();
    options = (struct input_options){.warn = take_warning, .lacks_end = &lacks_end};
    GIVE(&options, page_bytes);
    GIVE(&options, interval_ns);
    GIVE(&options, joins_unlike);
    GIVE(&options, rereads);
    GIVE(&options, snapshots_only);
    GIVE(&tree, outlasts_trouble);
    assert_true(word_count() <= COUNT_OF(paths));
    for (size_t i = 0; i < word_count(); i++)
        paths[i] = scene_string(word_text(i));
    block_bytes = (size_t)given_number("pipe", 0);
    if (block_bytes == 0)
        return inputs_open(paths, word_count(), &options, &failure, &inputs);
    read_whole_file(paths[0], &piped);
    unread = buffer_slice(&piped);
    return inputs_open_source((struct source){read_pipe, &unread}, "pipe", &options, &failure,
                              &inputs);
}

// read INPUT...
static void play_read(void)
{
    int result = open_inputs();
    end_step(result < 0 ? result : inputs_play(inputs, &consumer));
}

// open INPUT...
static void play_open(void)
{
    int result = open_inputs();
    expect_number("can_reread", result == 0 && inputs_can_reread(inputs));
    end_step(result);
}

// next [COUNT], or all that is left
static void play_next(void)
{
    begin_step();
    int result = word_count() ? 1 : inputs_play(inputs, &consumer);
    for (int64_t left = word_count() ? word_number(0) : 0; left > 0 && result > 0; left--)
        result = reader_next(inputs_reader(inputs), &consumer);
    end_step(result);
}

// seek TIME, and rehearse TIME, in the boot with that id
static void play_seek(void)
{
    static struct manifest manifest;
    manifest.boot_id[0] = '\0';
    GIVE_ARRAY(&manifest, boot_id);
    const struct manifest *boot = is_given_as_none("boot_id") ? NULL : &manifest;
    uint64_t ts_ns = (uint64_t)word_number(0);
    begin_step();
    end_step(slice_equals(statement_verb(), SLICE("seek"))
                 ? reader_seek(inputs_reader(inputs), boot, ts_ns)
                 : inputs_rehearse(inputs, boot, ts_ns, &consumer));
}

static void play_skim(void)
{
    begin_step();
    end_step(reader_skim(inputs_reader(inputs), &consumer));
}

// What stands in a file tree after the frames that were read.
static void check_standing(void)
{
    static const struct frame_consumer lister = {.file = take_file};
    struct file_tree standing = tree;
    tree = (struct file_tree){0};
    struct frame_notes notes = {0};
    struct idmap pids = {0};
    if (is_given("only")) {
        assert_non_null(idmap_obtain(&pids, (uint64_t)given_number("only", 0), 1));
        file_tree_keep_processes(&standing, &pids);
    }
    if (is_given("without_streams"))
        file_tree_drop_streams(&standing);
    assert_ok(file_tree_give(&standing, &lister, &notes));
    assert_ok(file_tree_note_unsampled(&standing, &notes));
    facts_about("standing");
    fact_text("files", buffer_slice(&open_paths));
    fact_text("text", buffer_slice(&open_text));
    fact_list("notes");
    for (size_t i = 0; i < notes.list.count; i++)
        note_note("notes", &notes.list.items[i]);
    struct file_id id;
    if (file_id_parse(given_text("find", SLICE("")), &id))
        fact_number("found", file_tree_find(&standing, &id) != NULL);
    facts_expect(SLICE("standing"));
    idmap_clear(&pids, NULL);
    frame_notes_done(&notes);
    file_tree_done(&standing);
}

// reads FOLDER PATH
static void check_folder_reads(void)
{
    expect_number("it", input_folder_reads(scene_string(word_text(0)), scene_string(word_text(1))));
}

const struct verb reading_verbs[] = {
    {"read", play_read},           {"open", play_open},
    {"next", play_next},           {"seek", play_seek},
    {"rehearse", play_seek},       {"skim", play_skim},
    {"standing", check_standing},  {"of", facts_check},
    {"reads", check_folder_reads}, {0},
};
