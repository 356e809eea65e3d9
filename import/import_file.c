#include "import/import_file.h"

#include "base/input_limits.h"

#include <stdlib.h>

static int open_member(struct import *import, struct import_file *file)
{
    struct member member = {0};
    file->reader = spool_reader_of(import->spool, file->member);
    int result = unpacker_open(spool_reader_source(&file->reader), file->name.data,
                               import->reading->failure, &file->unpacker);
    if (result == 0)
        result = unpacker_next(file->unpacker, &member);
    file->ended = result <= 0 || member.type != MEMBER_BARE;
    return MIN(result, 0);
}

static int read_head(struct import *import, struct import_file *file)
{
    file->unpacker = file->is_member ? NULL : file->input->unpacker;
    int result = file->is_member ? open_member(import, file) : 0;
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

int import_file_open(struct import *import, const struct opened_input *input,
                     const struct spooled *member, struct import_file **out)
{
    struct import_file *file = calloc(1, sizeof *file);
    if (!file)
        return -ENOMEM;
    *out = file;
    file->input = input;
    file->member = member;
    file->is_member = member != NULL;
    file->date_s = member ? member->date_s : input->date_s;
    file->copy = SPOOL_INIT(import->reading->failure);
    int result = buffer_printf(&file->name, "%s", input->name);
    if (result == 0 && member)
        result = buffer_printf(&file->name, ": %s", member->path);
    return result < 0 ? result : read_head(import, file);
}

int import_file_allow_rewind(struct import *import, struct import_file *file)
{
    if (file->ended || file->is_member || file->input->is_regular)
        return 0;
    int result = spool_add(&file->copy, SLICE(""), &(struct member){.path = SLICE("pipe")});
    for (struct slice block; result == 0; result = spool_append(&file->copy, block)) {
        file->head_error = unpacker_block(file->unpacker, &block);
        if (file->head_error < 0 || block.size == 0)
            break;
    }
    file->is_copied = result == 0;
    return result < 0 ? result : import_file_rewind(import, file);
}

int import_file_rewind(struct import *import, struct import_file *file)
{
    file->head_used = 0;
    if (file->is_copied)
        file->reader = spool_reader_of(&file->copy, file->copy.files.items);
    if (file->is_copied || file->ended)
        return 0;
    file->head.size = 0;
    int result = 0;
    if (file->is_member) {
        unpacker_close(&file->unpacker);
    } else {
        struct opened_input *input = &import->inputs[file->input - import->inputs];
        result = opened_input_go_to(input, input->base);
    }
    return result < 0 ? result : read_head(import, file);
}

void import_file_close(struct import_file **file)
{
    if (!*file)
        return;
    if ((*file)->is_member)
        unpacker_close(&(*file)->unpacker);
    buffer_done(&(*file)->name);
    buffer_done(&(*file)->head);
    spool_done(&(*file)->copy);
    buffer_done(&(*file)->copied_block);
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
    if (file->is_copied) {
        file->copied_block.size = 0;
        int result = spool_reader_take(&file->reader, IMPORT_HEAD_BYTES, &file->copied_block);
        *block = buffer_slice(&file->copied_block);
        return result < 0 || block->size > 0 ? result : file->head_error;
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
        part.size = MIN(part.size, (size_t)LIMIT_LOG_LINE_BYTES - joined->size);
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
