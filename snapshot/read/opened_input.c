#include "snapshot/read/opened_input.h"

#include "archive/gather.h"
#include "base/io.h"
#include "snapshot/read/decoder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct opened_input opened_input_of_path(const char *path, struct byte_count *count)
{
    bool is_stdin = strcmp(path, "-") == 0;
    return (struct opened_input){
        .name = is_stdin ? "standard input" : path,
        .path = is_stdin ? NULL : path,
        .fd = -1,
        .count = count,
    };
}

struct opened_input opened_input_of_source(struct source source, const char *name,
                                           struct byte_count *count)
{
    return (struct opened_input){.name = name, .source = source, .fd = -1, .count = count};
}

static void set_bytes_read(struct opened_input *input, uint64_t bytes)
{
    input->count->done += bytes - input->bytes_read;
    input->bytes_read = bytes;
}

static ssize_t read_file(void *context, void *data, size_t size)
{
    struct opened_input *input = context;
    ssize_t count = fd_read(input->fd, data, size);
    if (count <= 0)
        return count;
    set_bytes_read(input, input->bytes_read + (uint64_t)count);
    const struct input_options *options = input->count->reading->options;
    uint64_t total = MAX(input->count->total, input->count->done); // a file may still be growing
    if (options->progress)
        options->progress(options->context, input->count->done, input->is_regular ? total : 0);
    return count;
}

static int cannot_read(const struct opened_input *input, int error)
{
    return failure_set_errno(input->count->reading->failure, error, "cannot read %s", input->name);
}

// Gives 1, or 0 if it has been rotated away.
static int open_file(struct opened_input *input, struct stat *status)
{
    input->source = (struct source){read_file, input};
    input->fd = input->path ? open(input->path, O_RDONLY | O_CLOEXEC | O_NOCTTY)
                            : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (input->fd < 0 && errno == ENOENT && input->may_be_rotated)
        return 0;
    if (input->fd < 0 || fstat(input->fd, status) < 0)
        return cannot_read(input, -errno);
    if (isatty(input->fd))
        return failure_set(input->count->reading->failure, -EINVAL,
                           "%s is a terminal; name a file, or use a pipe", input->name);
    input->is_regular = S_ISREG(status->st_mode);
    input->date_s = input->is_regular ? status->st_mtime : 0;
    if (input->is_regular) {
        off_t base = input->path ? 0 : lseek(input->fd, 0, SEEK_CUR);
        input->base = (uint64_t)MAX(base, 0);
        input->end = (uint64_t)status->st_size;
    }
    return 1;
}

static int replace_by_copy(struct opened_input *input)
{
    CLEANUP(fd_close) int copy = -1;
    char block[32 * KIB];
    for (ssize_t count = 1; count > 0;) {
        count = input->source.read(input->source.context, block, sizeof block);
        int result = count < 0 ? cannot_read(input, (int)count)
                               : temporary_file_append(&copy, (struct slice){block, (size_t)count},
                                                       input->count->reading->failure);
        if (result < 0)
            return result;
        input->end += (uint64_t)count;
    }
    fd_close(&input->fd);
    input->fd = fd_take(&copy);
    input->source = (struct source){read_file, input};
    input->is_regular = input->holds_fd = true;
    set_bytes_read(input, 0);
    return lseek(input->fd, 0, SEEK_SET) < 0 ? cannot_read(input, -errno) : 0;
}

// Gives 1 with the first member, or 0 if there is none.
static int begin_unpacking(struct opened_input *input, struct member *first)
{
    int result =
        unpacker_open(input->source, input->name, input->count->reading->failure, &input->unpacker);
    return result < 0 ? result : unpacker_next(input->unpacker, first);
}

static int read_manifest(struct opened_input *input, const struct entry_name *entry)
{
    struct slice text;
    int result = unpacker_bytes(input->unpacker, entry_max_bytes(entry), &text);
    if (result < 0)
        return result;
    input->opening = malloc(sizeof *input->opening);
    if (!input->opening)
        return -ENOMEM;
    input->kind = INPUT_SNAPSHOT;
    return decoder_parse_manifest(input->name, text, input->opening,
                                  input->count->reading->failure);
}

// `first` is NULL for a folder.
static int spool_files(struct opened_input *input, struct spool *spool, const struct member *first)
{
    struct gathering gathering = read_context_gathering(input->count->reading, spool, input->name);
    input->kind = INPUT_SPOOLED;
    input->files.first = spool->files.count;
    int result =
        first ? gather_archive(&gathering, input->unpacker, *first) : gather_folder(&gathering);
    unpacker_close(&input->unpacker);
    fd_close(&input->fd);
    if (result == ERROR_CUT || result == -EBADMSG)
        input->damage = result;
    else if (result < 0)
        return result;
    result = gather_finish(&gathering, input->files.first);
    input->files.end = spool->files.count;
    if (result != -EBADMSG)
        return result;
    input->damage = result;
    return 0;
}

int opened_input_examine(struct opened_input *input, struct spool *spool)
{
    struct stat status = {0};
    int result = input->source.read ? 1 : open_file(input, &status);
    if (result == 0)
        input->kind = INPUT_ROTATED;
    if (result <= 0)
        return result;
    if (S_ISDIR(status.st_mode) && input->path)
        return spool_files(input, spool, NULL);
    if (!input->is_regular && input->count->reading->options->rereads &&
        (result = replace_by_copy(input)) < 0)
        return result;
    input->count->total += input->end;

    struct member first;
    struct entry_name entry;
    result = begin_unpacking(input, &first);
    if (result > 0 && first.type == MEMBER_BARE)
        input->kind = INPUT_BARE;
    else if (result > 0 && first.type == MEMBER_FILE && entry_name_parse(first.path, &entry) &&
             entry.role == ENTRY_MANIFEST)
        result = read_manifest(input, &entry);
    else if (result > 0)
        result = spool_files(input, spool, &first);
    if (result == ERROR_CUT)
        input->damage = result;
    return result == ERROR_CUT ? 0 : MIN(result, 0);
}

void opened_input_rest(struct opened_input *input)
{
    if (input->kind != INPUT_SNAPSHOT || !input->is_regular)
        return;
    unpacker_close(&input->unpacker);
    if (input->path && !input->holds_fd)
        fd_close(&input->fd);
    if (!input->is_used)
        set_bytes_read(input, 0);
}

int opened_input_wake(struct opened_input *input)
{
    struct stat status;
    return input->fd >= 0 || !input->is_regular ? 1 : open_file(input, &status);
}

void opened_input_warn_rotated(const struct opened_input *input)
{
    read_context_warn(input->count->reading,
                      "%s is no longer there, and is left out; its recorder deletes old segments",
                      input->name);
}

int opened_input_refuse_going_back(const struct opened_input *input)
{
    return failure_set(input->count->reading->failure, -ESPIPE,
                       "cannot go back in %s, which is no file", input->name);
}

int opened_input_go_to(struct opened_input *input, uint64_t offset)
{
    bool is_there = input->unpacker && !input->is_used && offset == input->base;
    input->is_used = true;
    if (is_there)
        return 0;
    if (!input->is_regular)
        return opened_input_refuse_going_back(input);
    unpacker_close(&input->unpacker);
    if (lseek(input->fd, (off_t)offset, SEEK_SET) < 0)
        return cannot_read(input, -errno);
    set_bytes_read(input, offset - input->base);
    struct failure *failure = input->count->reading->failure;
    int result = unpacker_open(input->source, input->name, failure, &input->unpacker);
    struct member first;
    if (result == 0 && offset == input->base)
        result = unpacker_next(input->unpacker, &first);
    return result == ERROR_CUT ? unpacker_cut_short(input->name, failure) : MIN(result, 0);
}

void opened_input_done(struct opened_input *input)
{
    unpacker_close(&input->unpacker);
    fd_close(&input->fd);
    free(input->opening);
    input->opening = NULL;
}
