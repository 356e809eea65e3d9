// Archive bytes, through the input reader and the engine, to each output.
//
// An input that starts with '@' is a script for archives, so that neither tar's checksums nor ours
// keep the fuzzer out. Each "@T PATH" line begins a member, which has the bytes up to the next '@'
// at the start of a line. T is one of:
//   f  a file        s  a file that gets our checksums       d  a folder
//   l  a symbolic link to its bytes       h  a hard link       n  no member, but the next input
// A script that starts with "@x" also has its first frame extracted, and that folder replayed.
#include "base/io.h"
#include "frame/file_tree.h"
#include "fuzz/every_output.h"
#include "fuzz/harness.h"
#include "fuzz/turns.h"
#include "import/input.h"
#include "moment/extract.h"
#include "snapshot/format/entries.h"
#include "snapshot/format/fields.h"
#include "snapshot/format/layout.h"
#include "snapshot/read/reader.h"

#include <archive.h>
#include <archive_entry.h>
#include <ftw.h>
#include <inttypes.h>
#include <locale.h>
#include <sys/mman.h>
#include <unistd.h>

#define MOST_INPUTS 12
#define SHORT_READ_BYTES 333

#define TURNS 64

// Every input is read into the engine under the watcher. These take turns.
enum check {
    CHECK_OUTPUTS,
    CHECK_SHORT_READS,
    CHECK_SEEKS,
    CHECK_EXTRACTION,
    CHECK_COUNT
};

// Read from files once they have paths. Until then, the first is read as a pipe is.
struct inputs {
    size_t count;
    struct slice bytes[MOST_INPUTS];
    const char *paths[MOST_INPUTS];
};

struct builder {
    struct archive *tar;
    uint64_t files_checksum;
    struct buffer text;
    size_t count;
    struct buffer archives[MOST_INPUTS];
};

// The files are in memory, and serve every run: making one costs more than most runs do.
static void put_in_files(struct inputs *inputs)
{
    static struct {
        int fd;
        char path[32];
    } files[MOST_INPUTS];
    for (size_t i = 0; i < inputs->count && !inputs->paths[i]; i++) {
        if (!files[i].path[0]) {
            files[i].fd = memfd_create("input", 0);
            snprintf(files[i].path, sizeof files[i].path, "/proc/self/fd/%d", files[i].fd);
        }
        struct slice bytes = inputs->bytes[i];
        REQUIRE(ftruncate(files[i].fd, (off_t)bytes.size) == 0);
        REQUIRE(bytes.size == 0 ||
                pwrite(files[i].fd, bytes.data, bytes.size, 0) == (ssize_t)bytes.size);
        inputs->paths[i] = files[i].path;
    }
}

static la_ssize_t append_block(struct archive *tar, void *archive, const void *data, size_t size)
{
    (void)tar;
    REQUIRE(buffer_append(archive, (struct slice){data, size}) == 0);
    return (la_ssize_t)size;
}

static void begin_archive(struct builder *builder)
{
    REQUIRE(archive_write_free(builder->tar) == ARCHIVE_OK);
    builder->tar = archive_write_new();
    REQUIRE(archive_write_set_format_gnutar(builder->tar) == ARCHIVE_OK);
    REQUIRE(archive_write_set_bytes_in_last_block(builder->tar, 1) == ARCHIVE_OK);
    REQUIRE(archive_write_open(builder->tar, &builder->archives[builder->count++], NULL,
                               append_block, NULL) == ARCHIVE_OK);
}

static struct slice with_checksums(struct builder *builder, char type, struct slice path,
                                   struct slice bytes)
{
    struct entry_name name;
    if (!entry_name_parse(path, &name))
        return bytes;
    if (name.role == ENTRY_FILE)
        builder->files_checksum += frame_file_checksum(name.path, bytes);
    if (type != 's')
        return bytes;
    REQUIRE(buffer_assign(&builder->text, bytes) == 0);
    if (name.role == ENTRY_FRAME) {
        REQUIRE(buffer_printf(&builder->text, "files_checksum %" PRIx64 "\n",
                              builder->files_checksum) == 0);
        builder->files_checksum = 0;
    }
    REQUIRE(fields_seal(&builder->text) == 0);
    return buffer_slice(&builder->text);
}

static void add_member(struct builder *builder, char type, struct slice path, struct slice bytes)
{
    char text[512];
    struct archive_entry *entry = archive_entry_new();
    snprintf(text, sizeof text, "%.*s", (int)path.size, path.data);
    archive_entry_copy_pathname(entry, text);
    archive_entry_set_filetype(entry, type == 'd' ? AE_IFDIR : type == 'l' ? AE_IFLNK : AE_IFREG);
    snprintf(text, sizeof text, "%.*s", (int)MAX(bytes.size, 1) - 1, bytes.data);
    if (type == 'l')
        archive_entry_copy_symlink(entry, text);
    if (type == 'h')
        archive_entry_copy_hardlink(entry, text);
    bytes = with_checksums(builder, type, path, bytes);
    archive_entry_set_size(entry, (la_int64_t)bytes.size);
    if (text[0] || type != 'h')
        if (archive_write_header(builder->tar, entry) >= ARCHIVE_WARN && bytes.size > 0)
            archive_write_data(builder->tar, bytes.data, bytes.size);
    archive_entry_free(entry);
}

static void build_archives(struct builder *builder, struct slice script, struct inputs *inputs)
{
    begin_archive(builder);
    while (script.size > 0) {
        const char *next = memmem(script.data, script.size, "\n@", 2);
        struct slice member = {script.data, next ? (size_t)(next - script.data) + 1 : script.size};
        script = (struct slice){script.data + member.size, script.size - member.size};
        struct slice path = fields_split(&member, '\n');
        struct slice tag = fields_split(&path, ' ');
        if (tag.size == 2 && tag.data[1] == 'n' && builder->count < MOST_INPUTS)
            begin_archive(builder);
        else if (tag.size == 2 && path.size > 0 && path.data[0])
            add_member(builder, tag.data[1], path, member);
    }
    archive_write_free(builder->tar);
    inputs->count = builder->count;
    for (size_t i = 0; i < builder->count; i++)
        inputs->bytes[i] = buffer_slice(&builder->archives[i]);
}

static void builder_done(struct builder *builder)
{
    buffer_done(&builder->text);
    for (size_t i = 0; i < builder->count; i++)
        buffer_done(&builder->archives[i]);
}

// Stands before the engine, and holds the reader to what frame.h promises.
struct watcher {
    struct frame_consumer engine;
    struct file_tree tree;
    bool has_manifest;
    bool needs_key;
    bool has_files;
};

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
    struct watcher *watcher = context;
    REQUIRE(!watcher->has_files && manifest->page_bytes > 0);
    REQUIRE(manifest->ticks_per_s > 0 && manifest->ticks_per_s <= NS_PER_S);
    require_manifest_parses_back(manifest);
    watcher->has_manifest = watcher->needs_key = true;
    return watcher->engine.manifest(watcher->engine.context, manifest);
}

static int watch_file(void *context, const struct file_id *id, struct slice bytes)
{
    struct watcher *watcher = context;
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
    struct watcher *watcher = context;
    REQUIRE(watcher->has_manifest && (frame->kind == FRAME_KEY || !watcher->needs_key));
    REQUIRE(frame->start_ns <= INT64_MAX && frame->end_ns <= INT64_MAX);
    require_frame_parses_back(frame);
    REQUIRE(file_tree_commit(&watcher->tree, frame) == 0);
    watcher->needs_key = watcher->has_files = false;
    return watcher->engine.commit(watcher->engine.context, frame);
}

static void watch_abort(void *context)
{
    struct watcher *watcher = context;
    file_tree_abort(&watcher->tree);
    watcher->needs_key = true;
    watcher->has_files = false;
    watcher->engine.abort(watcher->engine.context);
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

static void require_message(void *context, const char *message)
{
    (void)context;
    REQUIRE(message[0]);
}

static void require_progress(void *context, uint64_t done_bytes, uint64_t total_bytes)
{
    (void)context;
    REQUIRE(done_bytes <= total_bytes);
}

static ssize_t read_short(void *rest, void *data, size_t size)
{
    return source_read_slice(rest, data, MIN(size, SHORT_READ_BYTES));
}

static int replay(const struct inputs *inputs, bool in_short_reads, struct outputs *outputs)
{
    struct failure *failure = outputs_failure(outputs);
    struct watcher watcher = {.engine = outputs_consumer(outputs)};
    struct frame_consumer consumer = {watch_manifest, watch_file, watch_commit, watch_abort,
                                      &watcher};
    struct input_options options = {.warn = require_message, .progress = require_progress};
    struct slice rest = inputs->bytes[0];
    struct source source = {in_short_reads ? read_short : source_read_slice, &rest};

    int result = inputs->paths[0]
                     ? input_read(inputs->paths, inputs->count, &options, &consumer, failure)
                     : input_read_source(source, "input", &options, &consumer, failure);
    REQUIRE(!watcher.has_files);
    outputs_finish(outputs, result);
    check_standing_files(&watcher.tree);
    file_tree_done(&watcher.tree);
    return result;
}

static void check_reading(const struct inputs *inputs)
{
    struct outputs *trace = outputs_new(NULL);
    replay(inputs, false, trace);
    outputs_free(trace);
}

// What is accepted is accepted again, in short reads and with no sink but the same trace.
static void check_outputs(const struct inputs *inputs, uint64_t checks)
{
    struct outputs *all = outputs_new(&(struct sink){0});
    int result = replay(inputs, false, all);
    if (checks & BIT(CHECK_OUTPUTS))
        outputs_check_syntax(all);
    if (checks & BIT(CHECK_SHORT_READS) && result == 0) {
        struct outputs *trace = outputs_new(NULL);
        REQUIRE(replay(inputs, true, trace) == 0);
        REQUIRE(slice_equals(outputs_product(all, PRODUCT_TRACE),
                             outputs_product(trace, PRODUCT_TRACE)));
        outputs_free(trace);
    }
    outputs_free(all);
}

// The starts of the first and the last frame that a reader has given.
struct span {
    size_t frames;
    bool first_is_key;
    uint64_t first_ns;
    uint64_t last_ns;
};

static int skip_manifest(void *context, const struct manifest *manifest)
{
    (void)context;
    (void)manifest;
    return 0;
}

static int skip_file(void *context, const struct file_id *id, struct slice bytes)
{
    (void)context;
    (void)id;
    (void)bytes;
    return 0;
}

static int widen_span(void *context, const struct frame *frame)
{
    struct span *span = context;
    if (span->frames++ == 0)
        *span = (struct span){1, frame->kind == FRAME_KEY, frame->start_ns, 0};
    span->last_ns = frame->start_ns;
    return 0;
}

static void skip_abort(void *context)
{
    (void)context;
}

// After a seek to any time, reading begins at a key frame, and ends where the whole does.
static void check_seeks(const struct inputs *inputs)
{
    struct input_options options = {.joins_unlike = true, .rereads = true};
    struct failure failure = {0};
    CLEANUP(inputs_close) struct inputs *opened = NULL;
    if (inputs_open(inputs->paths, inputs->count, &options, &failure, &opened) < 0 ||
        !inputs_reader(opened))
        return;
    struct reader *reader = inputs_reader(opened);
    struct span span = {0};
    struct frame_consumer consumer = {skip_manifest, skip_file, widen_span, skip_abort, &span};
    REQUIRE(inputs_can_reread(opened));
    if (reader_skim(reader, &consumer) < 0 || inputs_rehearse(opened, NULL, 0, &consumer) < 0)
        return;
    span = (struct span){0};
    bool is_whole = inputs_play(opened, &consumer) == 0;
    struct span whole = span;

    uint64_t times[] = {whole.last_ns, whole.first_ns / 2 + whole.last_ns / 2, INT64_MAX, 0};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        span = (struct span){0};
        int result = reader_seek(reader, reader_manifest(reader, 0), times[i]);
        if (result == 0)
            result = inputs_play(opened, &consumer);
        REQUIRE(span.frames == 0 || span.first_is_key);
        REQUIRE(!is_whole || (result == 0 && span.last_ns == whole.last_ns));
    }
}

static int remove_path(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status;
    (void)type;
    (void)position;
    return remove(path);
}

static void extract_and_replay(const char *path)
{
    char folder[] = "/tmp/proctape-fuzz-XXXXXX";
    REQUIRE(mkdtemp(folder));
    struct failure failure = {0};
    uint64_t files;
    if (extract_frame(&path, 1, &(struct input_options){0}, 0, folder, &failure, &files) == 0)
        check_outputs(&(struct inputs){.count = 1, .paths = {folder}}, BIT(CHECK_COUNT) - 1);
    REQUIRE(nftw(folder, remove_path, MOST_INPUTS, FTW_DEPTH | FTW_PHYS) == 0);
}

// While one use of a locale lasts, libc does not load it again for each archive.
static void keep_locale_loaded(void)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    keep_locale_loaded();
    struct slice input = fuzz_input(data, size);
    uint64_t checks = checks_due(input, CHECK_COUNT, TURNS);
    struct inputs inputs = {.count = 1, .bytes = {input}};
    CLEANUP(builder_done) struct builder builder = {0};
    if (slice_starts_with(input, SLICE("@")))
        build_archives(&builder, input, &inputs);
    if (inputs.count > 1 || (builder.count > 0 && checks))
        put_in_files(&inputs);

    if (checks & (BIT(CHECK_OUTPUTS) | BIT(CHECK_SHORT_READS)))
        check_outputs(&inputs, checks);
    else
        check_reading(&inputs);
    if (checks & BIT(CHECK_EXTRACTION) && slice_starts_with(input, SLICE("@x")))
        extract_and_replay(inputs.paths[0]);
    if (checks & BIT(CHECK_SEEKS)) {
        put_in_files(&inputs);
        check_seeks(&inputs);
    }
    return 0;
}
