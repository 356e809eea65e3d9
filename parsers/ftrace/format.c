#include "parsers/ftrace/format.h"

#define TIME_BYTES 8

/*@ requires sound(*line) && readable(key);
    assigns line->at, *value;
    ensures sound(*line); */
static bool take_attribute(struct cursor *line, struct slice key, uint32_t *value)
{
    uint64_t number;
    cursor_blanks(line);
    if (!cursor_literal(line, key) || !cursor_unsigned(line, LIMIT_FTRACE_PAGE_BYTES, &number) ||
        !cursor_char(line, ';'))
        return false;
    *value = (uint32_t)number;
    return true;
}

// Takes "[16]", "[]" or "[TASK_COMM_LEN]" off the end.
/*@ requires sound(*text);
    assigns *text, *length;
    ensures sound(*text); */
static bool take_brackets(struct cursor *text, uint32_t *length)
{
    struct cursor inside = *text;
    struct cursor before;
    uint64_t number;
    if (!cursor_last_char(&inside, ']') || !cursor_until(&inside, '[', &before))
        return false;
    if (cursor_unsigned(&inside, LIMIT_FTRACE_PAGE_BYTES, &number) && cursor_at_end(&inside))
        *length = (uint32_t)number;
    *text = before;
    return true;
}

/*@ requires sound(*text);
    assigns text->at;
    ensures sound(*text); */
static enum field_shape take_location(struct cursor *text)
{
    if (cursor_literal(text, SLICE("__data_loc ")))
        return FIELD_DATA_LOC;
    return cursor_literal(text, SLICE("__rel_loc ")) ? FIELD_REL_LOC : FIELD_SCALAR;
}

// "pid_t pid", "char comm[16]", "const char * tag" or "__data_loc char[] name".
/*@ requires sound(text);
    assigns *field;
    ensures \result ==> named(*field); */
static bool parse_declaration(struct cursor text, struct format_field *field)
{
    struct cursor type;
    uint32_t length = 0;
    cursor_blanks(&text);
    enum field_shape shape = take_location(&text);
    bool name_has_brackets = take_brackets(&text, &length);
    if (!cursor_until_last(&text, ' ', &type) || cursor_at_end(&text))
        return false;
    bool type_has_brackets = take_brackets(&type, &length);
    if (shape == FIELD_SCALAR && (name_has_brackets || type_has_brackets))
        shape = FIELD_ARRAY;
    *field = (struct format_field){
        .name = cursor_rest(&text), .type = cursor_rest(&type), .shape = shape, .length = length};
    return true;
}

// What follows "field:". Kernels before 2.6.33 do not say whether it is signed.
/*@ requires sound(*line);
    assigns line->at, *field;
    ensures \result ==> named(*field); */
static bool parse_field(struct cursor *line, struct format_field *field)
{
    struct cursor declaration;
    uint32_t is_signed = 0;
    if (!cursor_until(line, ';', &declaration) || !parse_declaration(declaration, field) ||
        !take_attribute(line, SLICE("offset:"), &field->offset) ||
        !take_attribute(line, SLICE("size:"), &field->size))
        return false;
    field->is_signed = take_attribute(line, SLICE("signed:"), &is_signed) && is_signed;
    return true;
}

/*@ requires sound(line) && parsed(*format);
    assigns *format, *error;
    ensures parsed(*format); */
static int add_field(struct cursor line, struct event_format *format, struct parse_error *error)
{
    struct format_field field;
    if (format->field_count == LIMIT_EVENT_FIELDS)
        return cursor_fail(&line, "more fields than LIMIT_EVENT_FIELDS", error);
    if (!parse_field(&line, &field))
        return cursor_fail(&line, "field", error);
    format->fields[format->field_count++] = field;
    return 0;
}

/*@ requires sound(line);
    assigns *id, *has_id, *error; */
static int parse_id(struct cursor line, uint16_t *id, bool *has_id, struct parse_error *error)
{
    uint64_t number;
    if (!cursor_unsigned(&line, UINT16_MAX, &number))
        return cursor_fail(&line, "ID", error);
    *id = (uint16_t)number;
    *has_id = true;
    return 0;
}

// A line that is not a field's. 1 for the one that ends a format.
/*@ requires sound(line) && readable(format->name) && readable(format->print_format);
    assigns format->name, format->id, format->print_format, *has_id, *error;
    ensures readable(format->name) && readable(format->print_format); */
static int parse_property(struct cursor line, struct event_format *format, bool *has_id,
                          struct parse_error *error)
{
    if (cursor_literal(&line, SLICE("ID: ")))
        return parse_id(line, &format->id, has_id, error);
    if (cursor_literal(&line, SLICE("name: "))) {
        format->name = cursor_rest(&line);
        return 0;
    }
    if (!cursor_literal(&line, SLICE("print fmt: ")))
        return 0;
    format->print_format = cursor_rest(&line);
    return 1;
}

/*@ requires sound(line) && parsed(*format);
    assigns *format, *has_id, *error;
    ensures parsed(*format); */
static int parse_format_line(struct cursor line, struct event_format *format, bool *has_id,
                             struct parse_error *error)
{
    cursor_blanks(&line);
    if (cursor_literal(&line, SLICE("field:")))
        return add_field(line, format, error);
    return parse_property(line, format, has_id, error);
}

/*@ requires sound(*text) && parsed(*format);
    assigns text->at, *format, *has_id, *error;
    ensures parsed(*format); */
static int parse_format_lines(struct cursor *text, struct event_format *format, bool *has_id,
                              struct parse_error *error)
{
    int result = 0;
    /*@ loop invariant sound(*text);
        loop invariant parsed(*format);
        loop assigns text->at, line, result, *format, *has_id, *error;
        loop variant text->end - text->at; */
    for (struct cursor line; result == 0 && cursor_line(text, &line);)
        result = parse_format_line(line, format, has_id, error);
    return result;
}

struct format_field event_format_field(const struct event_format *format, struct slice name)
{
    /*@ loop invariant 0 <= i <= format->field_count;
        loop assigns i;
        loop variant format->field_count - i; */
    for (size_t i = 0; i < format->field_count; i++)
        if (slice_equals(format->fields[i].name, name))
            return format->fields[i];
    return (struct format_field){0};
}

// The name of a common field that is missing or out of place, or NULL.
/*@ requires parsed(*format);
    assigns \nothing; */
static const char *bad_common_field(const struct event_format *format)
{
    // A record's id is read before its format is known, so that one field cannot move.
    struct format_field type = event_format_field(format, SLICE("common_type"));
    if (type.offset != 0 || type.size != sizeof format->id)
        return "common_type";
    struct format_field pid = event_format_field(format, SLICE("common_pid"));
    return pid.size == sizeof(int32_t) ? NULL : "common_pid";
}

int event_format_parse(struct slice input, struct event_format *out, struct parse_error *error)
{
    struct cursor text = cursor_text(input, 0);
    struct event_format format = {0};
    bool has_id = false;
    int result = parse_format_lines(&text, &format, &has_id, error);
    if (result < 0)
        return result;
    const char *fault = format.name.size == 0 ? "name" : !has_id ? "ID" : bad_common_field(&format);
    if (fault)
        return cursor_fail(&text, fault, error);
    *out = format;
    return 0;
}

// Returns the name of a field that is missing or out of place, or NULL after setting `layout`.
/*@ requires parsed(*format);
    assigns *layout;
    ensures \result == \null ==> layout->word_bytes == 4 || layout->word_bytes == 8; */
static const char *find_layout(const struct event_format *format, struct page_layout *layout)
{
    struct format_field time = event_format_field(format, SLICE("timestamp"));
    struct format_field commit = event_format_field(format, SLICE("commit"));
    struct format_field data = event_format_field(format, SLICE("data"));
    if (time.offset != 0 || time.size != TIME_BYTES)
        return "timestamp";
    if (commit.offset < TIME_BYTES || (commit.size != 4 && commit.size != 8))
        return "commit";
    if (data.offset < (uint64_t)commit.offset + commit.size || data.size == 0 ||
        (uint64_t)data.offset + data.size > LIMIT_FTRACE_PAGE_BYTES)
        return "data";
    *layout = (struct page_layout){.page_bytes = data.offset + data.size,
                                   .commit_offset = commit.offset,
                                   .word_bytes = commit.size,
                                   .data_offset = data.offset};
    return NULL;
}

int page_layout_parse(struct slice header_page, struct page_layout *out, struct parse_error *error)
{
    struct cursor text = cursor_text(header_page, 0);
    struct event_format format = {0};
    bool has_id = false;
    int result = parse_format_lines(&text, &format, &has_id, error);
    if (result < 0)
        return result;
    const char *fault = find_layout(&format, out);
    return fault ? cursor_fail(&text, fault, error) : 0;
}
