#include "base/text.h"
#include "import/import_stream.h"
#include "parsers/ftrace/text_ending.h"
#include "parsers/ftrace/text_trace.h"

#include <stdlib.h>

#define SNIFF_BYTES (64 * KIB)
#define OTHER_FORMAT                                                                               \
    "%s has no event in ftrace's usual format; the output of 'trace-cmd report', the latency "     \
    "format and function tracers are not supported"

struct text_stream {
    struct import_stream feed;
    struct import *import;
    struct buffer name;
    struct unpacker *unpacker;
    struct unpacker *own_unpacker;
    struct spool_reader reader;
    struct buffer text;
    size_t used;
    bool ended;
    int error; // told once the whole lines before it have been given
};

static void free_stream(struct import_stream *feed)
{
    struct text_stream *lines = (struct text_stream *)feed;
    unpacker_close(&lines->own_unpacker);
    buffer_done(&lines->name);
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
        read_context_warn(
            lines->import->reading, "%s: the last line has no newline, and %s", lines->name.data,
            ending == ENDING_LIKELY ? "is read although it may be cut"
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
        result = unpacker_block(lines->unpacker, &block);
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
    lines->feed.next_ns =
        text.size > 0 || lines->error < 0 ? MAX(lines->feed.next_ns, ts_ns) : NEVER_NS;
    return result;
}

static int tell_error(const struct text_stream *lines, int error)
{
    return error == ERROR_CUT ? read_context_cut_short(lines->import->reading, lines->name.data)
                              : error;
}

static int give_chunk(struct import_stream *feed, uint64_t until_ns)
{
    struct text_stream *lines = (struct text_stream *)feed;
    struct slice text = window(lines, FOREIGN_CHUNK_BYTES);
    if (text.size == 0)
        return tell_error(lines, lines->error);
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

static struct text_stream *text_stream_new(struct import *import)
{
    struct text_stream *lines = calloc(1, sizeof *lines);
    if (lines) {
        lines->feed =
            (struct import_stream){.is_text = true, .give_chunk = give_chunk, .free = free_stream};
        lines->import = import;
    }
    return lines;
}

// Inside a folder or an archive it costs only itself.
static int refuse_format(struct text_stream *lines)
{
    const struct read_context *reading = lines->import->reading;
    lines->feed.next_ns = NEVER_NS;
    if (!lines->own_unpacker)
        return failure_set(reading->failure, -EINVAL, OTHER_FORMAT, lines->name.data);
    read_context_warn(reading, OTHER_FORMAT, lines->name.data);
    return 0;
}

// Gives 1 if the text is a trace.
static int begin(struct text_stream *lines)
{
    int result = fill(lines, SNIFF_BYTES);
    if (result < 0)
        return result;
    if (!text_looks_like_trace(window(lines, SNIFF_BYTES))) {
        lines->feed.next_ns = NEVER_NS;
        return tell_error(lines, lines->error);
    }
    result = look_ahead(lines);
    if (result == 0 && lines->error == 0 &&
        text_trace_is_in_other_format(window(lines, FOREIGN_CHUNK_BYTES)))
        return refuse_format(lines);
    uint64_t ts_ns;
    struct slice text = buffer_slice(&lines->text);
    if (lines->ended && lines->error == 0 && find_line(text, 0, &ts_ns) == text.size)
        lines->feed.next_ns = NEVER_NS;
    return result < 0 ? result : 1;
}

int text_stream_open_bare(struct import *import, const struct opened_input *input,
                          struct import_stream **out)
{
    struct text_stream *lines = text_stream_new(import);
    if (!lines)
        return -ENOMEM;
    *out = &lines->feed;
    lines->unpacker = input->unpacker;
    int result = buffer_printf(&lines->name, "%s", input->name);
    if (result == 0)
        result = begin(lines);
    if (result != 0)
        return MIN(result, 0);
    if (text_is_utf16(buffer_slice(&lines->text)))
        return failure_set(import->reading->failure, -EINVAL, "%s " UTF16_ADVICE, input->name);
    return failure_set(import->reading->failure, -EINVAL,
                       "%s is not a snapshot, a zip, a tar or an ftrace text trace (plain, gzip, "
                       "bzip2, xz or zstd), or its start is damaged; 'proctape parse' reads a "
                       "single file of /proc",
                       input->name);
}

int text_stream_open_spooled(struct import *import, const struct tree *tree,
                             const struct spooled *file, struct import_stream **out)
{
    struct text_stream *lines = text_stream_new(import);
    if (!lines)
        return -ENOMEM;
    *out = &lines->feed;
    lines->reader = spool_reader_of(import->spool, file);
    struct member member = {0};
    int result = buffer_printf(&lines->name, "%s: %s", tree->input->name, file->path);
    if (result == 0)
        result = unpacker_open(spool_reader_source(&lines->reader), lines->name.data,
                               import->reading->failure, &lines->own_unpacker);
    if (result == 0)
        result = unpacker_next(lines->own_unpacker, &member);
    lines->unpacker = lines->own_unpacker;
    if (result > 0 && member.type == MEMBER_BARE)
        result = begin(lines);
    else
        lines->feed.next_ns = NEVER_NS;
    return result < 0 ? tell_error(lines, result) : 0;
}
