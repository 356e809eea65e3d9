// The public face of parsers/ftrace/.
#include "base/buffer.h"
#include "base/idmap.h"
#include "lib/boundary.h"
#include "parsers/ftrace/page.h"
#include "parsers/ftrace/record.h"

#include <stdlib.h>

struct known_format {
    struct buffer text;
    struct record_plan plan;
};

struct proctape_ftrace {
    struct page_layout layout;
    struct idmap formats; // by id
};

int proctape_ftrace_new(struct proctape_bytes header_page, bool big_endian,
                        struct proctape_ftrace **out, struct proctape_parse_error *error)
{
    struct page_layout layout;
    struct parse_error cause;
    if (page_layout_parse(boundary_slice(header_page), &layout, &cause) < 0)
        return boundary_refuse(cause, error);
    struct proctape_ftrace *ftrace = calloc(1, sizeof *ftrace);
    if (!ftrace)
        return -ENOMEM;
    ftrace->layout = layout;
    ftrace->layout.big_endian = big_endian;
    *out = ftrace;
    return 0;
}

static void format_done(void *format)
{
    buffer_done(&((struct known_format *)format)->text);
}

void proctape_ftrace_free(struct proctape_ftrace *ftrace)
{
    if (ftrace)
        idmap_clear(&ftrace->formats, format_done);
    free(ftrace);
}

int proctape_ftrace_add_format(struct proctape_ftrace *ftrace, struct proctape_bytes input,
                               struct proctape_parse_error *error)
{
    CLEANUP(buffer_done) struct buffer text = {0};
    int result = buffer_assign(&text, boundary_slice(input));
    if (result < 0)
        return result;
    struct event_format format;
    struct parse_error cause;
    if (event_format_parse(buffer_slice(&text), &format, &cause) < 0)
        return boundary_refuse(cause, error);
    struct known_format *known = idmap_obtain(&ftrace->formats, format.id, sizeof *known);
    if (!known)
        return -ENOMEM;

    // Under a name that the event table lacks, every field is kept as the kernel has it.
    struct slice name = format.name;
    format.name = SLICE("?");
    record_plan_init(&known->plan, &format);
    known->plan.name = name;
    struct buffer replaced = known->text;
    known->text = text;
    text = replaced;
    return 0;
}

struct decoding {
    const struct proctape_ftrace *ftrace;
    int (*visit)(void *context, const struct proctape_event *event);
    void *context;
    struct parse_error cause; // its field is NULL until something is malformed
};

static struct proctape_event_field public_field(const struct event_value *value)
{
    return (struct proctape_event_field){
        .name = boundary_bytes(value->name),
        .kind = value->kind == VALUE_TEXT     ? PROCTAPE_FIELD_TEXT
                : value->kind == VALUE_SIGNED ? PROCTAPE_FIELD_SIGNED
                                              : PROCTAPE_FIELD_UNSIGNED,
        .element = value->position,
        .text = boundary_bytes(value->text),
        .number = value->number,
    };
}

static int give_record(struct decoding *decoding, const struct page *page,
                       const struct page_record *record)
{
    struct event_value values[EVENT_MAX_VALUES];
    struct event event = {.values = values};
    uint16_t id = 0;
    bool has_id = record_id(record->bytes, page->big_endian, &id);
    const struct known_format *format = idmap_find(&decoding->ftrace->formats, id);
    if (!has_id ||
        (format && !record_decode(&format->plan, record->bytes, page->big_endian, &event)))
        return cursor_fail(&page->records, "record", &decoding->cause);

    struct proctape_event_field fields[EVENT_MAX_VALUES];
    for (size_t i = 0; i < event.value_count; i++)
        fields[i] = public_field(&values[i]);
    struct proctape_event given = {
        .struct_size = sizeof given,
        .ts_ns = record->ts_ns,
        .id = id,
        .tid = event.tid,
        .name = boundary_bytes(event.name),
        .fields = fields,
        .field_count = event.value_count,
        .record = boundary_bytes(record->bytes),
    };
    return decoding->visit(decoding->context, &given);
}

static int give_loss(const struct decoding *decoding, const struct page *page)
{
    struct proctape_event loss = {
        .struct_size = sizeof loss,
        .is_loss = true,
        .ts_ns = page->ts_ns,
        .name = boundary_bytes(SLICE("")),
        .record = boundary_bytes(SLICE("")),
        .lost_events = boundary_optional(page->lost_events > 0, page->lost_events),
    };
    return decoding->visit(decoding->context, &loss);
}

static int decode_page(struct decoding *decoding, struct slice bytes)
{
    struct page page;
    int result = page_open(bytes, &decoding->ftrace->layout, &page, &decoding->cause);
    if (result == 0 && page.follows_loss)
        result = give_loss(decoding, &page);
    struct page_record record;
    while (result == 0 && (result = page_next(&page, &record, &decoding->cause)) > 0)
        result = give_record(decoding, &page, &record);
    return result;
}

int proctape_ftrace_decode(const struct proctape_ftrace *ftrace, struct proctape_bytes pages,
                           int (*visit)(void *context, const struct proctape_event *event),
                           void *context, struct proctape_parse_error *error)
{
    struct decoding decoding = {ftrace, visit, context, {0}};
    struct cursor stream = cursor_of(boundary_slice(pages));
    int result = 0;
    for (struct slice bytes; result == 0 && page_take(&stream, &ftrace->layout, &bytes);) {
        result = decode_page(&decoding, bytes);
        if (decoding.cause.field) {
            decoding.cause.offset += stream.at - bytes.size;
            return boundary_refuse(decoding.cause, error);
        }
    }
    return result;
}
