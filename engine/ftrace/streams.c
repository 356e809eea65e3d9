#include "engine/ftrace/streams.h"

#include "parsers/ftrace/page.h"
#include "parsers/ftrace/text_trace.h"

static int dispatch_record(struct catalog *catalog, uint32_t cpu, struct page_record record,
                           struct dispatch *dispatch)
{
    struct ftrace_totals *totals = dispatch->context->totals;
    bool big_endian = catalog->layout.big_endian;
    uint16_t id;
    if (record.ts_ns > INT64_MAX || !record_id(record.bytes, big_endian, &id)) {
        totals->bad_records++;
        return 0;
    }
    const struct record_plan *plan;
    int result = catalog_plan(catalog, id, &plan);
    if (result == -ENOENT) {
        totals->unknown_events++;
        return 0;
    }
    if (result < 0)
        return result;

    struct event event = {.ts_ns = record.ts_ns, .cpu = cpu, .values = dispatch_room(dispatch)};
    if (!record_decode(plan, record.bytes, big_endian, &event)) {
        totals->bad_records++;
        return 0;
    }
    if (plan->has_addresses)
        catalog_resolve(catalog, &event);
    return dispatch_event(dispatch, event);
}

static int dispatch_page(struct catalog *catalog, uint32_t cpu, struct slice bytes,
                         struct dispatch *dispatch)
{
    struct page page;
    struct parse_error error;
    if (page_open(bytes, &catalog->layout, &page, &error) < 0 || page.ts_ns > INT64_MAX) {
        dispatch->context->totals->bad_pages++;
        return 0;
    }
    int result = page.follows_loss ? dispatch_loss(dispatch, cpu, page.ts_ns, page.lost_events) : 0;
    int status = 0;
    for (struct page_record record;
         result == 0 && (status = page_next(&page, &record, &error)) > 0;)
        result = dispatch_record(catalog, cpu, record, dispatch);
    dispatch->context->totals->bad_pages += status < 0;
    return result;
}

int pages_dispatch(struct catalog *catalog, uint32_t cpu, struct slice pages,
                   struct dispatch *dispatch)
{
    if (!catalog->has_layout) {
        dispatch->context->totals->bad_pages += pages.size > 0;
        return 0;
    }
    struct cursor stream = cursor_of(pages);
    int result = dispatch_reserve(dispatch);
    for (struct slice page; result == 0 && page_take(&stream, &catalog->layout, &page);)
        result = dispatch_page(catalog, cpu, page, dispatch);
    return result < 0 ? result : dispatch_flush(dispatch);
}

// Of a line past the limit, only enough is kept for the parser to refuse it.
static int append_to_line(struct text_stream *stream, struct slice bytes)
{
    const size_t most = LIMIT_TRACE_LINE_BYTES + 1;
    bytes.size = MIN(bytes.size, most - stream->line_bytes);
    stream->line_bytes += bytes.size;
    return buffer_append(&stream->unread, bytes);
}

static int end_line(struct text_stream *stream)
{
    struct buffer *unread = &stream->unread;
    if (stream->line_bytes <= LIMIT_TRACE_LINE_BYTES)
        while (unread->size > 0 && unread->data[unread->size - 1] == '\r')
            unread->size--;
    stream->line_bytes = 0;
    return buffer_append(unread, SLICE("\n"));
}

static int dispatch_line(struct text_stream *stream, enum text_item_kind kind,
                         const struct text_item *item, struct dispatch *dispatch)
{
    if (kind == TEXT_EVENT) {
        stream->ts_ns = item->event.ts_ns;
        int result = task_names_add_header(&dispatch->task_names, &item->header);
        return result < 0 ? result : dispatch_event(dispatch, item->event);
    }
    if (kind == TEXT_LOSS)
        return dispatch_loss(dispatch, item->header.cpu, stream->ts_ns, item->lost_events);
    if (kind == TEXT_OVERWRITTEN)
        dispatch_count_loss(dispatch, item->lost_events);
    dispatch->context->totals->bad_lines += kind == TEXT_BAD_LINE;
    return 0;
}

static int dispatch_lines(struct text_stream *stream, struct dispatch *dispatch)
{
    struct slice unread = buffer_slice(&stream->unread);
    struct cursor text = stream->has_begun ? cursor_of(unread) : cursor_text(unread, 0);
    stream->has_begun = true;
    for (;;) {
        struct text_item item = {.event.values = dispatch_room(dispatch)};
        enum text_item_kind kind = text_trace_next(&text, &item);
        if (kind == TEXT_NEEDS_MORE)
            break;
        int result = dispatch_line(stream, kind, &item, dispatch);
        if (result < 0)
            return result;
    }
    int result = dispatch_flush(dispatch);
    memmove(stream->unread.data, cursor_rest(&text).data, cursor_left(&text));
    stream->unread.size = cursor_left(&text);
    return result;
}

int text_stream_dispatch(struct text_stream *stream, struct slice chunk, struct dispatch *dispatch)
{
    struct cursor text = cursor_of(chunk);
    int result = dispatch_reserve(dispatch);
    for (struct cursor line; result == 0 && cursor_until(&text, '\n', &line);) {
        result = append_to_line(stream, cursor_rest(&line));
        if (result == 0)
            result = end_line(stream);
    }
    if (result == 0 && text.at > 0)
        result = dispatch_lines(stream, dispatch);
    return result < 0 ? result : append_to_line(stream, cursor_rest(&text));
}

bool text_stream_reset(struct text_stream *stream)
{
    struct cursor unread = cursor_of(buffer_slice(&stream->unread));
    bool drops_text = !cursor_only_space(&unread);
    buffer_done(&stream->unread);
    *stream = (struct text_stream){0};
    return drops_text;
}
