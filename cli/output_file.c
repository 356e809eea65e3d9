#include "cli/output_file.h"

#include "base/io.h"
#include "cli/command.h"
#include "cli/message.h"
#include "import/input.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define FLUSH_BYTES (64 * KIB)

static const char *shown_name(const struct output_file *file)
{
    return file->path ? file->path : "standard output";
}

static bool is_input(const struct stat *output, const char *const *inputs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct stat input;
        int result = strcmp(inputs[i], "-") ? stat(inputs[i], &input) : fstat(STDIN_FILENO, &input);
        if (result == 0 && input.st_dev == output->st_dev && input.st_ino == output->st_ino)
            return true;
    }
    return false;
}

// A snapshot starts as zstd or with its first entry's name. Nothing written here does.
static bool looks_like_snapshot(const char *path)
{
    char head[16];
    CLEANUP(fd_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd < 0 ? 0 : fd_read(fd, head, sizeof head);
    struct slice start = {head, count > 0 ? (size_t)count : 0};
    return slice_starts_with(start, SLICE("\x28\xb5\x2f\xfd")) ||
           slice_starts_with(start, SLICE("proctape/"));
}

const char *output_path_resolve(const char *path)
{
    struct stat named;
    struct stat ours;
    bool is_alias = path && (slice_starts_with(slice_of(path), SLICE("/dev/")) ||
                             slice_starts_with(slice_of(path), SLICE("/proc/")));
    if (!is_alias || strcmp(path, "/dev/null") == 0 || stat(path, &named) < 0 ||
        fstat(STDOUT_FILENO, &ours) < 0)
        return path;
    return named.st_dev == ours.st_dev && named.st_ino == ours.st_ino ? "-" : path;
}

int output_file_prepare(struct output_file *file, const char *path, enum output_content content,
                        const char *const *inputs, size_t input_count, struct failure *failure)
{
    *file = OUTPUT_FILE_INIT;
    path = output_path_resolve(path);
    file->path = path && strcmp(path, "-") != 0 ? path : NULL;
    file->failure = failure;

    if (!file->path && content == OUTPUT_BINARY && isatty(STDOUT_FILENO)) {
        message_error("not writing binary data to a terminal; name a file with -o, or use a pipe");
        return EXIT_USAGE;
    }
    struct stat existing;
    int result = file->path ? stat(file->path, &existing) : fstat(STDOUT_FILENO, &existing);
    if (result < 0 || !S_ISREG(existing.st_mode))
        return EXIT_DONE;
    if (is_input(&existing, inputs, input_count)) {
        message_error("%s is also an input, and an input is never overwritten", shown_name(file));
        return EXIT_USAGE;
    }
    for (size_t i = 0; file->path && i < input_count; i++) {
        if (input_folder_reads(inputs[i], path)) {
            message_error("%s is read as part of %s, and an input is never overwritten", path,
                          inputs[i]);
            return EXIT_USAGE;
        }
    }
    if (file->path && looks_like_snapshot(file->path)) {
        message_error("%s looks like a snapshot; remove it first or choose another name", path);
        return EXIT_IO;
    }
    return EXIT_DONE;
}

void output_file_done(struct output_file *file)
{
    if (file->path)
        fd_close(&file->fd);
    buffer_done(&file->pending);
}

int output_file_flush(struct output_file *file)
{
    // Traces and exports hold command lines, as snapshots do.
    if (file->fd < 0)
        file->fd = file->path ? open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)
                              : STDOUT_FILENO;
    int result = file->fd < 0 ? -errno : fd_write_all(file->fd, buffer_slice(&file->pending));
    file->pending.size = 0;
    return result < 0
               ? failure_set_errno(file->failure, result, "cannot write %s", shown_name(file))
               : 0;
}

static int write_bytes(void *context, struct slice bytes)
{
    struct output_file *file = context;
    int result = buffer_append(&file->pending, bytes);
    if (result < 0)
        return result;
    file->bytes_written += bytes.size;
    return file->pending.size >= FLUSH_BYTES ? output_file_flush(file) : 0;
}

struct output output_file_output(struct output_file *file)
{
    return (struct output){write_bytes, file};
}

int output_file_close(struct output_file *file)
{
    int result = output_file_flush(file);
    if (result < 0 || !file->path)
        return result;
    result = close(file->fd);
    file->fd = -1;
    return result < 0 ? failure_set_errno(file->failure, -errno, "cannot write %s", file->path) : 0;
}
