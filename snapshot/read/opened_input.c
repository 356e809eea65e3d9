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

static ssize_t read_file(void *context, void *data, size_t size)
{
    struct opened_input *input = context;
    ssize_t count = fd_read(input->fd, data, size);
    const struct input_options *options = input->count->reading->options;
    if (count > 0 && options->progress) {
        input->bytes_read += (uint64_t)count;
        input->count->done += (uint64_t)count;
        options->progress(options->context, input->count->done,
                          input->is_regular ? input->count->total : 0);
    }
    return count;
}

static int open_file(struct opened_input *input, struct stat *status)
{
    struct failure *failure = input->count->reading->failure;
    input->fd = input->path ? open(input->path, O_RDONLY | O_CLOEXEC | O_NOCTTY)
                            : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (input->fd < 0 || fstat(input->fd, status) < 0)
        return failure_set_errno(failure, -errno, "cannot read %s", input->name);
    if (isatty(input->fd))
        return failure_set(failure, -EINVAL, "%s is a terminal; name a file, or use a pipe",
                           input->name);
    input->is_regular = S_ISREG(status->st_mode);
    input->date_s = input->is_regular ? status->st_mtime : 0;
    input->source = (struct source){read_file, input};
    return 0;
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
    int result = input->source.read ? 0 : open_file(input, &status);
    if (result < 0)
        return result;
    if (S_ISDIR(status.st_mode) && input->path)
        return spool_files(input, spool, NULL);
    if (input->is_regular)
        input->count->total += (uint64_t)status.st_size;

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
    if (input->kind != INPUT_SNAPSHOT || !input->is_regular || !input->path)
        return;
    unpacker_close(&input->unpacker);
    fd_close(&input->fd);
    input->count->done -= input->bytes_read;
    input->bytes_read = 0;
}

int opened_input_wake(struct opened_input *input)
{
    if (input->unpacker)
        return 0;
    struct stat status;
    struct member manifest;
    int result = open_file(input, &status);
    if (result == 0)
        result = begin_unpacking(input, &manifest);
    return MIN(result, 0);
}

void opened_input_done(struct opened_input *input)
{
    unpacker_close(&input->unpacker);
    fd_close(&input->fd);
    free(input->opening);
    input->opening = NULL;
}
