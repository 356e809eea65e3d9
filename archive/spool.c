#include "archive/spool.h"

#include "base/input_limits.h"
#include "base/io.h"
#include "parsers/cursor.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TAIL_BYTES (1 * MIB)

void spool_done(struct spool *spool)
{
    while (spool->files.count > 0)
        spool_drop_last(spool);
    free(spool->files.items);
    fd_close(&spool->fd);
    buffer_done(&spool->tail);
}

// `plain` has room for one byte more than `path`, and has `size` bytes so far.
static size_t append_plain_path(struct slice path, char *plain, size_t size)
{
    for (struct cursor rest = cursor_of(path), name; !cursor_at_end(&rest);) {
        if (!cursor_until(&rest, '/', &name))
            cursor_take(&rest, cursor_left(&rest), &name);
        struct slice part = cursor_rest(&name);
        if (part.size == 0 || slice_equals(part, SLICE(".")))
            continue;
        if (size > 0)
            plain[size++] = '/';
        memcpy(plain + size, part.data, part.size);
        size += part.size;
    }
    return size;
}

static char *plain_path_new(struct slice folder, struct slice path)
{
    char *plain = malloc(folder.size + path.size + 2);
    if (plain)
        plain[append_plain_path(path, plain, append_plain_path(folder, plain, 0))] = '\0';
    return plain;
}

int spool_add(struct spool *spool, struct slice folder, const struct member *member)
{
    if (spool->files.count == LIMIT_SPOOLED_FILES)
        return failure_set(spool->failure, -E2BIG, "the input has more than the limit of %d files",
                           LIMIT_SPOOLED_FILES);
    int result = LIST_RESERVE(&spool->files, spool->files.count + 1);
    if (result < 0)
        return result;
    char *path = plain_path_new(folder, member->path);
    if (!path)
        return -ENOMEM;
    spool->files.items[spool->files.count] = (struct spooled){
        .path = path,
        .type = member->type,
        .part = spool->part,
        .sequence = spool->files.count,
        .offset = spool->written + spool->tail.size,
        .date_s = member->date_s,
        .uid = member->uid,
    };
    spool->files.count++;
    return 0;
}

void spool_drop_last(struct spool *spool)
{
    free(spool->files.items[--spool->files.count].path);
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static int open_nameless_file(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/proctape-XXXXXX", temporary_folder());
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        return -errno;
    unlink(path);
    return fd;
}

int temporary_file_append(int *fd, struct slice bytes, struct failure *failure)
{
    if (*fd < 0)
        *fd = open_nameless_file();
    int result = *fd < 0 ? *fd : fd_write_all(*fd, bytes);
    if (result < 0)
        return failure_set(failure, result,
                           "cannot write a temporary file in %s: %s; set TMPDIR to another folder",
                           temporary_folder(), strerror(-result));
    return 0;
}

static int write_tail(struct spool *spool)
{
    int result = temporary_file_append(&spool->fd, buffer_slice(&spool->tail), spool->failure);
    if (result < 0)
        return result;
    spool->written += spool->tail.size;
    spool->tail.size = 0;
    return 0;
}

int spool_append(struct spool *spool, struct slice bytes)
{
    int result = buffer_append(&spool->tail, bytes);
    if (result < 0)
        return result;
    spool->files.items[spool->files.count - 1].size += bytes.size;
    return spool->tail.size >= TAIL_BYTES ? write_tail(spool) : 0;
}

static ssize_t read_some(void *context, void *data, size_t size)
{
    struct spool_reader *reader = context;
    const struct spool *spool = reader->spool;
    size = (size_t)MIN(size, reader->left);
    if (size == 0)
        return 0;
    if (reader->offset >= spool->written) {
        memcpy(data, spool->tail.data + (reader->offset - spool->written), size);
    } else {
        ssize_t count = UNINTERRUPTED(pread(spool->fd, data, size, (off_t)reader->offset));
        if (count <= 0)
            return failure_set_errno(spool->failure, count < 0 ? -errno : -EIO,
                                     "cannot read a temporary file back");
        size = (size_t)count;
    }
    reader->offset += size;
    reader->left -= size;
    return (ssize_t)size;
}

struct spool_reader spool_reader_of(const struct spool *spool, const struct spooled *file)
{
    return (struct spool_reader){spool, file->offset, file->size};
}

struct source spool_reader_source(struct spool_reader *reader)
{
    return (struct source){read_some, reader};
}

int spool_reader_take(struct spool_reader *reader, size_t size, struct buffer *bytes)
{
    size = (size_t)MIN(size, reader->left);
    int result = buffer_reserve(bytes, MAX(size, 1)); // so that even no bytes have an address
    while (result == 0 && size > 0) {
        ssize_t count = read_some(reader, bytes->data + bytes->size, size);
        if (count < 0)
            return (int)count;
        bytes->size += (size_t)count;
        size -= (size_t)count;
    }
    return result;
}

int spool_read(const struct spool *spool, const struct spooled *file, struct buffer *bytes)
{
    struct spool_reader reader = spool_reader_of(spool, file);
    bytes->size = 0;
    return spool_reader_take(&reader, SIZE_MAX, bytes);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct spooled *)a)->path, ((const struct spooled *)b)->path);
}

static int compare_places(const void *a, const void *b)
{
    int order = ORDER_OF(((const struct spooled *)a)->part, ((const struct spooled *)b)->part);
    return order ? order : compare_paths(a, b);
}

// One file that was packed twice does not make a series.
static void merge_false_parts(struct spooled *files, size_t count)
{
    qsort(files, count, sizeof *files, compare_paths);
    const struct spooled *repeated = NULL;
    for (size_t i = 1; i < count; i++) {
        if (files[i].part == files[i - 1].part || compare_paths(&files[i], &files[i - 1]) != 0)
            continue;
        if (repeated && compare_paths(repeated, &files[i]) != 0)
            return;
        repeated = &files[i];
    }
    for (size_t i = 0; i < count; i++)
        files[i].part = 0;
}

// A hard link may be to an earlier file of its own name, so it gives way to any other.
static int compare_precedence(const void *a, const void *b)
{
    const struct spooled *left = a;
    const struct spooled *right = b;
    int order = compare_places(a, b);
    if (order == 0)
        order = (left->type == MEMBER_HARD_LINK) - (right->type == MEMBER_HARD_LINK);
    return order ? order : ORDER_OF(right->sequence, left->sequence);
}

static int follow_hard_link(const struct spool *spool, size_t first, struct spooled *link)
{
    CLEANUP(buffer_done) struct buffer text = {0};
    int result = spool_read(spool, link, &text);
    if (result < 0)
        return result;
    struct spooled key = {.path = plain_path_new(SLICE(""), buffer_slice(&text)),
                          .part = link->part};
    if (!key.path)
        return -ENOMEM;
    const struct spooled *target = bsearch(&key, spool->files.items + first,
                                           spool->files.count - first, sizeof key, compare_places);
    free(key.path);
    if (target && target->type != MEMBER_HARD_LINK) {
        link->type = target->type;
        link->offset = target->offset;
        link->size = target->size;
    }
    return 0;
}

int spool_settle(struct spool *spool, size_t first)
{
    if (first == spool->files.count)
        return 0;
    struct spooled *files = spool->files.items;
    if (spool->part > 0)
        merge_false_parts(files + first, spool->files.count - first);
    spool->part = 0;
    qsort(files + first, spool->files.count - first, sizeof *files, compare_precedence);
    size_t end = first + 1;
    for (size_t i = end; i < spool->files.count; i++) {
        if (compare_places(&files[i], &files[end - 1]) != 0) {
            files[end++] = files[i];
            continue;
        }
        files[end - 1].replaces_another |= files[i].type == MEMBER_FILE;
        free(files[i].path);
    }
    spool->files.count = end;

    int result = 0;
    for (size_t i = first; i < end && result == 0; i++)
        if (files[i].type == MEMBER_HARD_LINK)
            result = follow_hard_link(spool, first, &files[i]);
    return result;
}
