// The files in tracefs that describe a trace.
#include "export/parsed/parsed.h"

#include "parsers/ftrace/cpu_stats.h"
#include "parsers/ftrace/format.h"

static void print_field(struct json *json, const struct format_field *field)
{
    static const char *const shapes[] = {[FIELD_SCALAR] = "scalar",
                                         [FIELD_ARRAY] = "array",
                                         [FIELD_DATA_LOC] = "data_loc",
                                         [FIELD_REL_LOC] = "rel_loc"};
    json_object_open(json, NULL);
    json_text(json, "name", field->name);
    json_text(json, "type", field->type);
    json_string(json, "shape", shapes[field->shape]);
    json_uint(json, "offset", field->offset);
    json_uint(json, "size", field->size);
    if (field->length > 0)
        json_uint(json, "length", field->length);
    json_bool(json, "signed", field->is_signed);
    json_object_close(json);
}

static int print_format(struct json *json, struct slice input, struct parse_error *error)
{
    struct event_format format;
    if (event_format_parse(input, &format, error) < 0)
        return -EINVAL;
    json_text(json, "name", format.name);
    json_uint(json, "id", format.id);
    json_array_open(json, "fields");
    for (size_t i = 0; i < format.field_count; i++)
        print_field(json, &format.fields[i]);
    json_array_close(json);
    if (format.print_format.size > 0)
        json_text(json, "print_format", format.print_format);
    return 0;
}

static int print_header_page(struct json *json, struct slice input, struct parse_error *error)
{
    struct page_layout layout;
    if (page_layout_parse(input, &layout, error) < 0)
        return -EINVAL;
    json_uint(json, "page_bytes", layout.page_bytes);
    json_uint(json, "commit_offset", layout.commit_offset);
    json_uint(json, "word_bytes", layout.word_bytes);
    json_uint(json, "data_offset", layout.data_offset);
    return 0;
}

static int print_stats(struct json *json, struct slice input, struct parse_error *error)
{
    struct cpu_stats stats;
    if (cpu_stats_parse(input, &stats, error) < 0)
        return -EINVAL;
    for (size_t i = 0; i < CPU_STAT_COUNT; i++)
        if (stats.present & BIT(i))
            json_uint(json, cpu_stat_table[i].name, stats.values[i]);
    return 0;
}

const struct parsed_kind parsed_ftrace_kinds[] = {
    {FILE_FTRACE_FORMAT, print_format, NULL},
    {FILE_FTRACE_HEADER_PAGE, print_header_page, NULL},
    {FILE_FTRACE_STATS, print_stats, NULL},
    {0},
};
