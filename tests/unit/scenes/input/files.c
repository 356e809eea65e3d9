// Files, and tars that are written byte by byte, so that they may be wrong.
#include "base/io.h"
#include "tests/unit/scenes/input/play.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#define BLOCK_BYTES 512
#define USUAL_DATE_S 1772409600 // 2026-03-02 00:00 UTC

static const char *archive;

static void make_folders(const char *path)
{
    char folder[512];
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0777);
    }
}

void append_to_file(const char *path, struct slice bytes)
{
    make_folders(path);
    CLEANUP(fd_close) int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0666);
    assert_ok(fd_write_all(fd, bytes));
    struct timespec date = {.tv_sec = (time_t)given_number("date", USUAL_DATE_S)};
    assert_ok(futimens(fd, (struct timespec[]){date, date}));
}

void read_whole_file(const char *path, struct buffer *bytes)
{
    assert_ok(file_read_at(AT_FDCWD, path, BUFFER_MAX_BYTES, bytes));
}

// The words from `first` on, and then the file that `from` names.
static void take_content(size_t first, struct buffer *bytes)
{
    CLEANUP(buffer_done) struct buffer file = {0};
    if (is_given("from"))
        read_whole_file(scene_string(given_text("from", SLICE(""))), &file);
    for (size_t i = first; i < word_count(); i++)
        assert_ok(buffer_append(bytes, word_text(i)));
    assert_ok(buffer_append(bytes, buffer_slice(&file)));
}

// write PATH [TEXT...]
static void play_write(void)
{
    CLEANUP(buffer_done) struct buffer bytes = {0};
    take_content(1, &bytes);
    append_to_file(scene_string(word_text(0)), buffer_slice(&bytes));
}

// symlink PATH TARGET
static void play_symlink(void)
{
    make_folders(scene_string(word_text(0)));
    assert_ok(symlink(scene_string(word_text(1)), scene_string(word_text(0))));
}

static void play_remove(void)
{
    assert_ok(remove(scene_string(word_text(0))));
}

// resize PATH SIZE; a negative size is taken off.
static void play_resize(void)
{
    struct stat status = {0};
    const char *path = scene_string(word_text(0));
    assert_ok(stat(path, &status));
    assert_ok(truncate(path, word_number(1) + (word_number(1) < 0 ? status.st_size : 0)));
}

static void gzip(struct slice plain, int window_bits, struct buffer *packed)
{
    z_stream stream = {.next_in = (Bytef *)plain.data,
                       .avail_in = (uInt)plain.size,
                       .next_out = (Bytef *)packed->data,
                       .avail_out = (uInt)packed->capacity};
    assert_ok(deflateInit2(&stream, 1, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY));
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    packed->size = stream.total_out;
    deflateEnd(&stream);
}

// gzip PATH TO, and zlib and zstd likewise, move a file to the end of another.
static void play_compress(void)
{
    CLEANUP(buffer_done) struct buffer plain = {0};
    CLEANUP(buffer_done) struct buffer packed = {0};
    read_whole_file(scene_string(word_text(0)), &plain);
    play_remove();
    assert_ok(buffer_reserve(&packed, ZSTD_compressBound(plain.size) + 64));
    if (slice_equals(statement_verb(), SLICE("zstd")))
        packed.size = ZSTD_compress(packed.data, packed.capacity, plain.data, plain.size, 1);
    else
        gzip(buffer_slice(&plain), slice_equals(statement_verb(), SLICE("gzip")) ? 31 : 15,
             &packed);
    append_to_file(scene_string(word_text(1)), buffer_slice(&packed));
}

void choose_archive(const char *path)
{
    archive = path;
}

const char *chosen_archive(void)
{
    return archive;
}

static void play_tar(void)
{
    choose_archive(scene_string(word_text(0)));
}

static void put(char *header, size_t at, struct slice text)
{
    assert_true(at + text.size <= BLOCK_BYTES);
    if (text.size > 0)
        memcpy(header + at, text.data, text.size);
}

// By POSIX's ustar format. `patch` is written over the header at `patch_at`, before its checksum.
void append_to_archive(struct slice path, struct slice bytes)
{
    static const char zeros[BLOCK_BYTES];
    char header[BLOCK_BYTES] = {0};
    snprintf(header + 100, 48 + 1, "0000644%c%07o%c0000000%c%011llo%c%011llo", 0,
             (unsigned)given_number("uid", 0) & 07777777, 0, 0,
             (unsigned long long)given_number("size", (int64_t)bytes.size) & 077777777777, 0,
             (unsigned long long)given_number("date", USUAL_DATE_S) & 077777777777);
    put(header, 0, path);
    put(header, 148, SLICE("        "));
    put(header, 156, given_text("type", SLICE("0")));
    put(header, 157, given_text("target", SLICE("")));
    put(header, 257, given_text("magic", SLICE("ustar\00000")));
    put(header, 345, given_text("prefix", SLICE("")));
    put(header, (size_t)given_number("patch_at", 0), given_text("patch", SLICE("")));
    unsigned sum = (unsigned)given_number("checksum_error", 0);
    for (size_t i = 0; i < sizeof header; i++)
        sum += (unsigned char)header[i];
    snprintf(header + 148, 7, "%06o", sum & 0777777);

    CLEANUP(buffer_done) struct buffer member = {0};
    assert_ok(buffer_append(&member, (struct slice){header, sizeof header}));
    assert_ok(buffer_append(&member, bytes));
    assert_ok(buffer_append(&member, (struct slice){zeros, -bytes.size % BLOCK_BYTES}));
    append_to_file(archive, buffer_slice(&member));
}

// member PATH [TEXT...]
static void play_member(void)
{
    CLEANUP(buffer_done) struct buffer bytes = {0};
    take_content(1, &bytes);
    append_to_archive(word_text(0), buffer_slice(&bytes));
}

// files [PATTERN]
static void check_files(void)
{
    glob_t found = {0};
    glob(word_count() ? scene_string(word_text(0)) : "*", 0, NULL, &found);
    CLEANUP(buffer_done) struct buffer names = {0};
    CLEANUP(buffer_done) struct buffer numbers = {0};
    int64_t bytes = 0;
    struct stat status = {0};
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        assert_ok(lstat(path, &status));
        bytes += status.st_size;
        assert_ok(buffer_printf(&names, "%s%s", i ? "," : "", path));
        assert_ok(buffer_printf(&numbers, "%s%llu", i ? "," : "",
                                strtoull(path + strcspn(path, "0123456789"), NULL, 10)));
    }
    expect_number("count", (int64_t)found.gl_pathc);
    globfree(&found);
    expect_text("are", buffer_slice(&names));
    expect_text("numbers", buffer_slice(&numbers));
    expect_number("bytes", bytes);
    expect_number("mode", status.st_mode & 0777);
}

const struct verb file_verbs[] = {
    {"write", play_write},
    {"symlink", play_symlink},
    {"remove", play_remove},
    {"resize", play_resize},
    {"gzip", play_compress},
    {"zlib", play_compress},
    {"zstd", play_compress},
    {"tar", play_tar},
    {"member", play_member},
    {"files", check_files},
    {0},
};
