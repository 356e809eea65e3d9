#include "sampler/redact/events.h"

#include "parsers/ftrace/page.h"
#include "sampler/tracefs/selection.h"

#include <stdlib.h>

#define COMMON_FIELD_BYTES 8 // type, flags, preempt count and pid

void event_filter_done(struct event_filter *filter)
{
    free(filter->kept_ids.items);
}

static bool is_kept(const struct event_filter *filter, uint16_t id)
{
    for (size_t i = 0; i < filter->kept_ids.count; i++)
        if (filter->kept_ids.items[i] == id)
            return true;
    return false;
}

int event_filter_see(struct event_filter *filter, const struct file_id *id, struct slice bytes)
{
    struct parse_error error;
    if (id->kind == FILE_FTRACE_HEADER_PAGE) {
        filter->has_layout = page_layout_parse(bytes, &filter->layout, &error) == 0;
        filter->layout.big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    }
    if (id->kind != FILE_FTRACE_FORMAT || !event_is_in_a_set(id->event))
        return 0;
    struct event_format format;
    if (event_format_parse(bytes, &format, &error) < 0 || is_kept(filter, format.id))
        return 0;
    return LIST_PUSH(&filter->kept_ids, format.id);
}

// False if the page is malformed.
static bool blank_other_events(const struct event_filter *filter, char *bytes, size_t size)
{
    struct page page;
    struct page_record record;
    struct parse_error error;
    int result = page_open((struct slice){bytes, size}, &filter->layout, &page, &error);
    while (result >= 0 && (result = page_next(&page, &record, &error)) > 0) {
        uint16_t id;
        if (record.bytes.size <= COMMON_FIELD_BYTES)
            continue;
        memcpy(&id, record.bytes.data, sizeof id);
        if (!is_kept(filter, id))
            memset(bytes + (record.bytes.data - bytes) + COMMON_FIELD_BYTES, 0,
                   record.bytes.size - COMMON_FIELD_BYTES);
    }
    return result == 0;
}

int event_filter_pages(const struct event_filter *filter, struct slice pages, struct buffer *out)
{
    struct cursor stream = cursor_of(pages);
    for (struct slice page; filter->has_layout && page_take(&stream, &filter->layout, &page);) {
        size_t start = out->size;
        int result = buffer_append(out, page);
        if (result < 0)
            return result;
        if (!blank_other_events(filter, out->data + start, page.size))
            out->size = start;
    }
    return 0;
}
