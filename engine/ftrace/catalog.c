#include "engine/ftrace/catalog.h"

#include "parsers/ftrace/saved.h"

#include <stdlib.h>

struct kernel_string {
    size_t size;
    char text[];
};

static void entry_done(void *value)
{
    struct catalog_entry *entry = value;
    buffer_done(&entry->format);
    free(entry->plan);
    entry->plan = NULL;
}

void catalog_clear(struct catalog *catalog)
{
    idmap_clear(&catalog->formats, entry_done);
    idmap_clear(&catalog->strings, NULL);
    *catalog = (struct catalog){0};
}

void catalog_set_layout(struct catalog *catalog, struct slice header_page, bool big_endian)
{
    struct parse_error error;
    catalog->has_layout = page_layout_parse(header_page, &catalog->layout, &error) == 0;
    catalog->layout.big_endian = big_endian;
}

int catalog_add_format(struct catalog *catalog, struct slice format,
                       const struct event_type *likely_type, uint64_t trace_level)
{
    struct event_format parsed;
    struct parse_error error;
    int result = event_format_parse(format, &parsed, &error);
    if (result < 0)
        return result;
    struct catalog_entry *entry = idmap_obtain(&catalog->formats, parsed.id, sizeof *entry);
    if (!entry)
        return -ENOMEM;
    entry_done(entry);
    entry->likely_type = likely_type;
    entry->trace_level = trace_level;
    catalog->shortcuts[parsed.id % CATALOG_SHORTCUTS] = NULL;
    return buffer_assign(&entry->format, format);
}

int catalog_set_strings(struct catalog *catalog, struct slice printk_formats)
{
    struct cursor text = cursor_text(printk_formats, 0);
    uint64_t address;
    idmap_clear(&catalog->strings, NULL);
    for (struct slice escaped; printk_formats_next(&text, &address, &escaped);) {
        if (idmap_find(&catalog->strings, address))
            continue;
        struct kernel_string *string =
            idmap_obtain(&catalog->strings, address, sizeof *string + escaped.size);
        if (!string)
            return -ENOMEM;
        string->size = printk_format_unescape(escaped, string->text);
    }
    return 0;
}

static int make_plan(struct catalog_entry *entry)
{
    struct event_format format;
    struct parse_error error;
    int result = event_format_parse(buffer_slice(&entry->format), &format, &error);
    if (result < 0)
        return result;
    entry->plan = malloc(sizeof *entry->plan);
    if (!entry->plan)
        return -ENOMEM;
    record_plan_init_as(entry->plan, &format, entry->likely_type, entry->trace_level);
    return 0;
}

int catalog_fill_shortcut(struct catalog *catalog, uint16_t id)
{
    struct catalog_entry *entry = idmap_find(&catalog->formats, id);
    if (!entry)
        return -ENOENT;
    int result = entry->plan ? 0 : make_plan(entry);
    if (result == 0)
        catalog->shortcuts[id % CATALOG_SHORTCUTS] = entry->plan;
    return result;
}

void catalog_resolve(const struct catalog *catalog, struct event *event)
{
    for (size_t i = 0; i < event->value_count; i++) {
        struct event_value *value = &event->values[i];
        const struct kernel_string *string =
            value->kind == VALUE_ADDRESS ? idmap_find(&catalog->strings, value->number) : NULL;
        if (string) {
            value->kind = VALUE_TEXT;
            value->text = (struct slice){string->text, string->size};
        }
    }
}
