#include "import/import_stream.h"
#include "parsers/ftrace/text_ending.h"
#include "parsers/ftrace/text_trace.h"

#include <stdlib.h>

#define OTHER_FORMAT                                                                               \
    "%s has no event in ftrace's usual format; the latency format and function tracers are not "   \
    "supported"

struct text_stream {
    struct import_stream stream;
    struct import *import;
    struct import_file *file;
    struct buffer text;
    size_t used;
    bool ended;
    int error; // told once the whole lines before it have been given
};

static void free_stream(struct import_stream *stream)
{
    struct text_stream *lines = (struct text_stream *)stream;
    import_file_close(&lines->file);
    buffer_done(&lines->text);
    free(lines);
}

static size_t size_of_whole_lines(struct slice text)
{
    const char *last = text.size ? memrchr(text.data, '\n', text.size) : NULL;
    return last ? (size_t)(last - text.data) + 1 : 0;
}

static int end_text(struct text_stream *lines, int error)
{
    lines->ended = true;
    lines->error = error;
    struct slice text = buffer_slice(&lines->text);
    size_t whole = size_of_whole_lines(text);
    if (whole == text.size)
        return 0;
    enum text_ending ending = error < 0 ? ENDING_DOUBTFUL : text_ending_judge(text);
    if (error == 0 && ending != ENDING_WHOLE)
        read_context_warn(lines->import->reading, "%s: the last line has no newline, and %s",
                          lines->file->name.data,
                          ending == ENDING_LIKELY
                              ? "is read although it may be cut"
                              : "is left out because its last number may be cut; "
                                "if it is whole, add the newline");
    if (ending != ENDING_DOUBTFUL)
        return buffer_append(&lines->text, SLICE("\n"));
    lines->text.size = MAX(whole, lines->used);
    return 0;
}

static int fill(struct text_stream *lines, size_t wanted)
{
    struct buffer *text = &lines->text;
    if (lines->used >= FOREIGN_CHUNK_BYTES / 2) {
        text->size -= lines->used;
        memmove(text->data, text->data + lines->used, text->size);
        lines->used = 0;
    }
    int result = 0;
    while (result == 0 && !lines->ended && text->size - lines->used <= wanted) {
        struct slice block;
        result = import_file_block(lines->file, &block);
        result =
            result < 0 || block.size == 0 ? end_text(lines, result) : buffer_append(text, block);
    }
    return result;
}

// Its size does not depend on how the text arrived, so neither do the frames.
static struct slice window(const struct text_stream *lines, size_t most)
{
    struct cursor rest = cursor_at(buffer_slice(&lines->text), lines->used);
    return (struct slice){cursor_rest(&rest).data, MIN(cursor_left(&rest), most)};
}

// Finds the first line from `from_ns` on, and gives its offset; else the size of the text.
static size_t find_line(struct slice text, uint64_t from_ns, uint64_t *ts_ns)
{
    struct cursor rest = cursor_of(text);
    for (struct cursor line; cursor_whole_line(&rest, &line);) {
        size_t offset = line.at;
        struct text_header header;
        if (text_header_parse(&line, &header) && header.ts_ns >= from_ns) {
            *ts_ns = header.ts_ns;
            return offset;
        }
    }
    return text.size;
}

static int look_ahead(struct text_stream *lines)
{
    int result = fill(lines, FOREIGN_CHUNK_BYTES);
    struct slice text = window(lines, FOREIGN_CHUNK_BYTES);
    uint64_t ts_ns = 0;
    find_line(text, 0, &ts_ns);
    lines->stream.next_ns =
        text.size > 0 || lines->error < 0 ? MAX(lines->stream.next_ns, ts_ns) : NEVER_NS;
    return result;
}

static int give_chunk(struct import_stream *stream, uint64_t until_ns)
{
    struct text_stream *lines = (struct text_stream *)stream;
    struct slice text = window(lines, FOREIGN_CHUNK_BYTES);
    if (text.size == 0)
        return import_file_explain(lines->import, lines->file, lines->error);
    size_t whole = size_of_whole_lines(text);
    if (whole > 0)
        text.size = whole;
    uint64_t later_ns;
    if (until_ns != NEVER_NS)
        text.size = find_line(text, until_ns + 1, &later_ns);
    int result = import_give(lines->import, &(struct file_id){.kind = FILE_FTRACE_TEXT}, text);
    lines->used += text.size;
    return result < 0 ? result : look_ahead(lines);
}

// Inside a folder or an archive it costs only itself.
static int refuse_format(struct text_stream *lines)
{
    const struct read_context *reading = lines->import->reading;
    lines->stream.next_ns = NEVER_NS;
    if (!lines->file->is_member)
        return failure_set(reading->failure, -EINVAL, OTHER_FORMAT, lines->file->name.data);
    read_context_warn(reading, OTHER_FORMAT, lines->file->name.data);
    return 0;
}

int text_stream_open(struct import *import, struct import_file **file, struct import_stream **out)
{
    struct text_stream *lines = calloc(1, sizeof *lines);
    if (!lines)
        return -ENOMEM;
    *out = &lines->stream;
    lines->stream =
        (struct import_stream){.is_text = true, .give_chunk = give_chunk, .free = free_stream};
    lines->import = import;
    lines->file = *file;
    *file = NULL;
    int result = look_ahead(lines);
    if (result < 0 || lines->error < 0)
        return result;
    if (text_trace_is_in_other_format(window(lines, FOREIGN_CHUNK_BYTES)))
        return refuse_format(lines);
    uint64_t ts_ns;
    struct slice text = buffer_slice(&lines->text);
    if (!lines->ended || find_line(text, 0, &ts_ns) < text.size)
        return 0;
    lines->stream.next_ns = NEVER_NS;
    return lines->file->is_member
               ? 0
               : failure_set(import->reading->failure, -EINVAL, "%s is a text trace with no events",
                             lines->file->name.data);
}
