#include "import/streams.h"

#include "parsers/ftrace/page.h"
#include "parsers/ftrace/text_header.h"

#include <stdlib.h>

#define BYTE_ORDER_SAMPLE_BYTES (256 * KIB)

void streams_done(struct streams *streams)
{
    for (size_t i = 0; i < streams->queue.count; i++)
        streams->queue.items[i].stream->free(streams->queue.items[i].stream);
    free(streams->queue.items);
}

// Formats may come in another tree or input than the pages, as they do for a tracefs instance.
static const struct spooled *find_anywhere(const struct tree_index *tree_index, enum file_kind kind)
{
    const struct spooled *file = NULL;
    for (size_t i = 0; i < tree_index->trees.count && !file; i++)
        file = tree_file(&tree_index->trees.items[i], kind);
    return file;
}

static int find_layout(struct import *import, struct streams *streams)
{
    const struct spooled *header = find_anywhere(&import->tree_index, FILE_FTRACE_HEADER_PAGE);
    const struct spooled *pages = find_anywhere(&import->tree_index, FILE_FTRACE_PAGES);
    if (!header || !pages || !find_anywhere(&import->tree_index, FILE_FTRACE_FORMAT))
        return 0;
    struct parse_error error;
    int result = spool_read(import->spool, header, &import->bytes);
    if (result < 0 || page_layout_parse(buffer_slice(&import->bytes), &streams->layout, &error) < 0)
        return result;

    struct spool_reader reader = spool_reader_of(import->spool, pages);
    import->bytes.size = 0;
    result = spool_reader_take(&reader, BYTE_ORDER_SAMPLE_BYTES, &import->bytes);
    streams->has_layout = true;
    streams->layout.big_endian =
        pages_look_big_endian(buffer_slice(&import->bytes), &streams->layout);
    import->manifest.big_endian = streams->layout.big_endian;
    import->manifest.word_bytes = streams->layout.word_bytes;
    return result;
}

int streams_add(struct import *import, struct streams *streams, const struct opened_input *input,
                struct import_stream *stream, int result)
{
    if (!stream)
        return result;
    bool has_events = result == 0 && stream->next_ns != NEVER_NS;
    if (has_events && streams->queue.count == LIMIT_FOREIGN_TRACES)
        result = failure_set(import->reading->failure, -E2BIG,
                             "%s: there are more than the limit of %d ftrace traces", input->name,
                             LIMIT_FOREIGN_TRACES);
    else if (has_events)
        result =
            LIST_PUSH(&streams->queue, (struct queued_stream){stream, input, streams->queue.count});
    if (!has_events || result < 0)
        stream->free(stream);
    return result;
}

static int open_text(struct import *import, const struct tree *tree, const struct spooled *text,
                     struct import_stream **out)
{
    CLEANUP(import_file_close) struct import_file *file = NULL;
    int result = import_file_open(import, tree->input, text, &file);
    if (result < 0)
        return result;
    return text_looks_like_trace(import_file_head(file))
               ? text_stream_open(import, &file, out)
               : import_file_explain(import, file, file->head_error);
}

static int add_tree(struct import *import, struct streams *streams, const struct tree *tree)
{
    const struct spooled *pages = tree_file(tree, FILE_FTRACE_PAGES);
    const struct spooled *text = tree_file(tree, FILE_FTRACE_TEXT);
    struct import_stream *stream = NULL;
    int result = 0;
    if (pages && streams->has_layout)
        result = page_stream_open(import, tree, &streams->layout, &stream);
    else if (text)
        result = open_text(import, tree, text, &stream);
    else if (pages)
        result = failure_set(import->reading->failure, -EINVAL,
                             "%s has raw ftrace pages, but no usable events/header_page and "
                             "events/*/*/format to read them with",
                             tree->input->name);
    return streams_add(import, streams, tree->input, stream, result);
}

bool streams_come_from(const struct streams *streams, const struct opened_input *input)
{
    for (size_t i = 0; i < streams->queue.count; i++)
        if (streams->queue.items[i].input == input)
            return true;
    return false;
}

static int add_trees(struct import *import, struct streams *streams)
{
    const struct tree *trees = import->tree_index.trees.items;
    size_t count = import->tree_index.trees.count;
    int result = 0;
    for (size_t i = 0; i < count && result == 0; i++)
        if (trees[i].kind == TREE_TRACEFS)
            result = add_tree(import, streams, &trees[i]);

    // Beside a tracefs tree, a trace of another name is likely to be a copy of its events.
    bool has_tracefs = false;
    for (size_t i = 0; i < count && result == 0; i++) {
        if (i == 0 || trees[i].input != trees[i - 1].input)
            has_tracefs = streams_come_from(streams, trees[i].input);
        if (trees[i].kind != TREE_LOOSE_TRACE)
            continue;
        if (has_tracefs)
            read_context_warn(
                import->reading,
                "%s: %.*s is not read beside the files of a tracefs; give it as an input "
                "of its own",
                TREE_NAME(&trees[i]));
        else
            result = add_tree(import, streams, &trees[i]);
    }
    return result;
}

static int compare_streams(const void *a, const void *b)
{
    const struct queued_stream *left = a;
    const struct queued_stream *right = b;
    int order = ORDER_OF(left->stream->next_ns, right->stream->next_ns);
    return order ? order : ORDER_OF(left->sequence, right->sequence);
}

int streams_add_trees(struct import *import, struct streams *streams)
{
    int result = find_layout(import, streams);
    return result < 0 ? result : add_trees(import, streams);
}

void streams_sort(struct streams *streams)
{
    if (streams->queue.count > 0)
        qsort(streams->queue.items, streams->queue.count, sizeof *streams->queue.items,
              compare_streams);
}

static int compare_tables(const void *a, const void *b)
{
    const struct found *left = a;
    const struct found *right = b;
    int order = file_id_compare(&left->is.id, &right->is.id);
    return order ? order : ORDER_OF(left->file, right->file);
}

int streams_give_tables(struct import *import, const struct streams *streams)
{
    LIST(struct found) tables = {0};
    int result = 0;
    for (size_t i = 0;
         i < import->tree_index.files.count && streams->queue.count > 0 && result == 0; i++) {
        const struct found *found = &import->tree_index.files.items[i];
        if (found->is.tree == TREE_TRACEFS && !file_kind_is_stream(found->is.id.kind) &&
            found->file->size > 0)
            result = LIST_PUSH(&tables, *found);
    }
    if (tables.count > 0)
        qsort(tables.items, tables.count, sizeof *tables.items, compare_tables);
    for (size_t i = 0; i < tables.count && result == 0; i++)
        if (i == 0 || file_id_compare(&tables.items[i - 1].is.id, &tables.items[i].is.id) != 0)
            result = import_give_found(import, &tables.items[i]);
    free(tables.items);
    return result;
}

uint64_t streams_next_ns(const struct streams *streams)
{
    return streams->played < streams->queue.count
               ? streams->queue.items[streams->played].stream->next_ns
               : NEVER_NS;
}

// Text is in order already, and promises nothing about a line that has not been read.
uint64_t streams_watermark_ns(const struct streams *streams)
{
    uint64_t watermark_ns = WATERMARK_ALL;
    for (size_t i = streams->played; i < streams->queue.count; i++)
        if (!streams->queue.items[i].stream->is_text)
            watermark_ns = MIN(watermark_ns, streams->queue.items[i].stream->next_ns);
    return watermark_ns;
}

int streams_play(struct import *import, struct streams *streams, uint64_t until_ns)
{
    struct import_stream *stream = streams->queue.items[streams->played].stream;
    struct frame frame = {.kind = FRAME_EXTRA, .start_ns = stream->next_ns};
    int result = stream->give_chunk(stream, until_ns);
    if (result < 0)
        return result;
    streams->played += stream->next_ns == NEVER_NS;
    frame.watermark_ns = streams_watermark_ns(streams);
    return import_commit(import, frame);
}
