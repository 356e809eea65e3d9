#include "import/import_stream.h"
#include "parsers/ftrace/page.h"

#include <stdlib.h>

// One CPU's pages.
struct lane {
    struct file_id id;
    struct spool_reader unsent;
    struct spool_reader unseen; // after the page that `next_ns` is of
    uint64_t next_ns;
    size_t chosen_bytes;
};

struct page_stream {
    struct import_stream stream;
    struct import *import;
    struct page_layout layout;
    size_t lane_count;
    struct lane lanes[];
};

// A malformed page takes the time of the one before it, and is left for the engine to count.
static int look_ahead(struct page_stream *pages, struct lane *lane)
{
    if (lane->unseen.left == 0) {
        lane->next_ns = NEVER_NS;
        return 0;
    }
    struct buffer *bytes = &pages->import->bytes;
    bytes->size = 0;
    int result = spool_reader_take(&lane->unseen, pages->layout.page_bytes, bytes);
    struct page page;
    struct parse_error error;
    if (result == 0 && page_open(buffer_slice(bytes), &pages->layout, &page, &error) == 0 &&
        page.ts_ns <= INT64_MAX)
        lane->next_ns = page.ts_ns;
    return result;
}

static struct lane *earliest_lane(struct page_stream *pages)
{
    struct lane *earliest = &pages->lanes[0];
    for (size_t i = 1; i < pages->lane_count; i++)
        if (pages->lanes[i].next_ns < earliest->next_ns)
            earliest = &pages->lanes[i];
    pages->stream.next_ns = earliest->next_ns;
    return earliest;
}

static int give_chosen(struct page_stream *pages, struct lane *lane)
{
    struct buffer *bytes = &pages->import->bytes;
    bytes->size = 0;
    int result = spool_reader_take(&lane->unsent, lane->chosen_bytes, bytes);
    lane->chosen_bytes = 0;
    return result < 0 ? result : import_give(pages->import, &lane->id, buffer_slice(bytes));
}

static int give_chunk(struct import_stream *stream, uint64_t until_ns)
{
    struct page_stream *pages = (struct page_stream *)stream;
    int result = 0;
    for (size_t total = 0; result == 0; total += pages->layout.page_bytes) {
        struct lane *lane = earliest_lane(pages);
        if (total >= FOREIGN_CHUNK_BYTES || lane->next_ns == NEVER_NS || lane->next_ns > until_ns)
            break;
        lane->chosen_bytes += pages->layout.page_bytes;
        result = look_ahead(pages, lane);
    }
    for (size_t i = 0; i < pages->lane_count && result == 0; i++)
        if (pages->lanes[i].chosen_bytes > 0)
            result = give_chosen(pages, &pages->lanes[i]);
    return result;
}

static void free_stream(struct import_stream *stream)
{
    free(stream);
}

int page_stream_open(struct import *import, const struct tree *tree,
                     const struct page_layout *layout, struct import_stream **out)
{
    size_t count = 0;
    for (size_t i = 0; i < tree->count; i++)
        count += tree->files[i].is.id.kind == FILE_FTRACE_PAGES;
    if (count > LIMIT_CPUS)
        return failure_set(import->reading->failure, -E2BIG,
                           "%s has pages of more than the limit of %d CPUs", tree->input->name,
                           LIMIT_CPUS);
    struct page_stream *pages = calloc(1, sizeof *pages + count * sizeof(struct lane));
    if (!pages)
        return -ENOMEM;
    pages->stream =
        (struct import_stream){.next_ns = NEVER_NS, .give_chunk = give_chunk, .free = free_stream};
    pages->import = import;
    pages->layout = *layout;
    *out = &pages->stream;

    for (size_t i = 0; i < tree->count; i++) {
        if (tree->files[i].is.id.kind != FILE_FTRACE_PAGES)
            continue;
        struct spool_reader reader = spool_reader_of(import->spool, tree->files[i].file);
        struct lane *lane = &pages->lanes[pages->lane_count++];
        *lane = (struct lane){.id = tree->files[i].is.id, .unsent = reader, .unseen = reader};
        int result = look_ahead(pages, lane);
        if (result < 0)
            return result;
        pages->stream.next_ns = MIN(pages->stream.next_ns, lane->next_ns);
    }
    return 0;
}
