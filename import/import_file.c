#include "import/import_file.h"

#include "base/input_limits.h"

#include <stdlib.h>

static int open_member(struct import *import, struct import_file *file,
                       const struct spooled *spooled)
{
    struct member member = {0};
    file->is_member = true;
    file->date_s = spooled->date_s;
    file->reader = spool_reader_of(import->spool, spooled);
    int result = buffer_printf(&file->name, ": %s", spooled->path);
    if (result == 0)
        result = unpacker_open(spool_reader_source(&file->reader), file->name.data,
                               import->reading->failure, &file->unpacker);
    if (result == 0)
        result = unpacker_next(file->unpacker, &member);
    file->ended = result <= 0 || member.type != MEMBER_BARE;
    return MIN(result, 0);
}

int import_file_open(struct import *import, const struct opened_input *input,
                     const struct spooled *member, struct import_file **out)
{
    struct import_file *file = calloc(1, sizeof *file);
    if (!file)
        return -ENOMEM;
    *out = file;
    file->input = input;
    file->date_s = input->date_s;
    file->unpacker = member ? NULL : input->unpacker;
    int result = buffer_printf(&file->name, "%s", input->name);
    if (result == 0 && member)
        result = open_member(import, file, member);
    while (result == 0 && !file->ended && file->head.size < IMPORT_HEAD_BYTES) {
        struct slice block;
        file->head_error = unpacker_block(file->unpacker, &block);
        file->ended = file->head_error < 0 || block.size == 0;
        if (!file->ended)
            result = buffer_append(&file->head, block);
    }
    if (file->head_error == -ENOMEM)
        return -ENOMEM;
    return import_file_explain(import, file, result);
}

void import_file_close(struct import_file **file)
{
    if (!*file)
        return;
    if ((*file)->is_member)
        unpacker_close(&(*file)->unpacker);
    buffer_done(&(*file)->name);
    buffer_done(&(*file)->head);
    free(*file);
    *file = NULL;
}

int import_file_block(struct import_file *file, struct slice *block)
{
    *block = SLICE("");
    if (file->head_used < file->head.size) {
        *block = buffer_slice(&file->head);
        file->head_used = file->head.size;
        return 0;
    }
    return file->ended ? file->head_error : unpacker_block(file->unpacker, block);
}

// The head's buffer goes on to hold each block in turn.
static ssize_t read_bytes(void *context, void *data, size_t size)
{
    struct import_file *file = context;
    if (file->head_used == file->head.size) {
        struct slice block;
        int result = import_file_block(file, &block);
        if (result < 0 || (result = buffer_assign(&file->head, block)) < 0)
            return result;
        file->head_used = 0;
    }
    size = MIN(size, file->head.size - file->head_used);
    if (size > 0)
        memcpy(data, file->head.data + file->head_used, size);
    file->head_used += size;
    return (ssize_t)size;
}

struct source import_file_source(struct import_file *file)
{
    return (struct source){read_bytes, file};
}

int import_file_explain(const struct import *import, const struct import_file *file, int result)
{
    return result == ERROR_CUT ? read_context_cut_short(import->reading, file->name.data) : result;
}

static struct slice take(struct slice *block, size_t size)
{
    struct slice taken = {block->data, size};
    *block = (struct slice){block->data + size, block->size - size};
    return taken;
}

// Only a line that spans two blocks is copied.
int line_reader_next(struct line_reader *reader, struct slice *lines)
{
    struct slice *block = &reader->block;
    struct buffer *joined = &reader->joined;
    const char *end = block->size ? memrchr(block->data, '\n', block->size) : NULL;
    if (end) {
        *lines = take(block, (size_t)(end - block->data) + 1);
        return 0;
    }
    joined->size = 0;
    for (int result = 0; !end;) {
        if (block->size == 0 && (result = import_file_block(reader->file, block)) < 0)
            return result;
        if (block->size == 0) {
            reader->last_is_cut = joined->size > 0;
            break;
        }
        end = memchr(block->data, '\n', block->size);
        struct slice part = take(block, end ? (size_t)(end - block->data) + 1 : block->size);
        part.size = MIN(part.size, LIMIT_LOG_LINE_BYTES - joined->size);
        if ((result = buffer_append(joined, part)) < 0)
            return result;
    }
    *lines = buffer_slice(joined);
    return 0;
}

void line_reader_done(struct line_reader *reader)
{
    buffer_done(&reader->joined);
    import_file_close(&reader->file);
}
