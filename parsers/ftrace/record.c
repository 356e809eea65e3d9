#include "parsers/ftrace/record.h"

#define LOCATION_BYTES 4

static bool is_type(const struct format_field *field, struct slice type)
{
    struct cursor declared = cursor_of(field->type);
    cursor_literal(&declared, SLICE("const "));
    return slice_equals(cursor_rest(&declared), type);
}

// Whatever is neither text nor numbers of a known width is read as an array of bytes.
static struct field_reader reader_of(const struct format_field *field)
{
    struct field_reader reader = {
        .blank = {.name = field->name, .kind = field->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED},
        .shape = field->shape,
        .offset = field->offset,
        .size = field->size,
        .width = field->size,
    };
    if (field->shape == FIELD_SCALAR && integer_width_is_valid(field->size)) {
        if (is_type(field, SLICE("char *")))
            reader.blank.kind = VALUE_ADDRESS;
        return reader;
    }

    if (field->shape == FIELD_SCALAR)
        reader.shape = FIELD_ARRAY;
    reader.width = field->length ? field->size / field->length : 0;
    if (is_type(field, SLICE("char"))) {
        reader.blank.kind = VALUE_TEXT;
    } else if (!integer_width_is_valid(reader.width)) {
        reader.blank.kind = VALUE_UNSIGNED;
        reader.width = 1;
    }
    return reader;
}

static bool plan_typed(struct record_plan *plan, const struct event_format *format,
                       const struct event_type *type)
{
    plan->reader_count = 0;
    for (uint16_t i = 0; i < EVENT_TYPE_MAX_FIELDS && type->fields[i].name.size; i++) {
        const struct event_field *wanted = &type->fields[i];
        const struct format_field *field = event_format_field(format, wanted->name);
        if (!field)
            field = event_format_field(format, wanted->alias);
        if (!field && wanted->optional)
            continue;
        if (!field)
            return false;

        struct field_reader reader = reader_of(field);
        bool is_text = reader.blank.kind == VALUE_TEXT || reader.blank.kind == VALUE_ADDRESS;
        if (is_text != (wanted->kind == VALUE_TEXT))
            return false;
        if (wanted->kind == VALUE_TASK_STATE) {
            reader.blank.kind = VALUE_TASK_STATE;
            plan->state_bits = task_state_bits_parse(format->print_format);
        }
        reader.blank.name = wanted->name;
        reader.blank.field = i;
        plan->readers[plan->reader_count++] = reader;
    }
    return true;
}

static void plan_generic(struct record_plan *plan, const struct event_format *format)
{
    plan->reader_count = 0;
    for (size_t i = 0; i < format->field_count; i++)
        if (!slice_starts_with(format->fields[i].name, SLICE("common_")))
            plan->readers[plan->reader_count++] = reader_of(&format->fields[i]);
}

void record_plan_init(struct record_plan *plan, const struct event_format *format)
{
    record_plan_init_as(plan, format, NULL, UINT64_MAX);
}

void record_plan_init_as(struct record_plan *plan, const struct event_format *format,
                         const struct event_type *likely, uint64_t trace_level)
{
    plan->id = format->id;
    plan->name = format->name;
    plan->pid_offset = event_format_field(format, SLICE("common_pid"))->offset;
    const struct event_type *next = NULL;
    plan->type = likely ? likely : (next = event_type_named(format->name, NULL));
    while (plan->type && (plan->type->level > trace_level || !plan_typed(plan, format, plan->type)))
        plan->type = next = event_type_named(format->name, next);
    if (!plan->type)
        plan_generic(plan, format);

    plan->has_addresses = false;
    for (size_t i = 0; i < plan->reader_count; i++)
        plan->has_addresses |= plan->readers[i].blank.kind == VALUE_ADDRESS;
}

struct decoding {
    const struct record_plan *plan;
    struct slice record;
    bool big_endian;
    size_t array_bytes_left; // arrays may not overlap so as to outgrow their record
    struct event_value *values;
    size_t count;
};

static inline bool read_number(struct decoding *decoding, const struct field_reader *reader,
                               struct slice bytes, size_t offset)
{
    uint64_t number;
    if (!integer_at(bytes, offset, reader->width, decoding->big_endian, &number))
        return false;
    if (reader->blank.kind == VALUE_SIGNED)
        number = integer_sign_extend(number, reader->width);
    else if (reader->blank.kind == VALUE_TASK_STATE)
        number = task_state_from_bits(&decoding->plan->state_bits, number);

    struct event_value *value = &decoding->values[decoding->count++];
    *value = reader->blank;
    value->number = number;
    return true;
}

static inline bool locate_array(struct decoding *decoding, const struct field_reader *reader,
                                struct slice *array)
{
    struct slice record = decoding->record;
    size_t offset = reader->offset;
    size_t size = reader->size;
    if (reader->shape != FIELD_ARRAY) {
        uint64_t word;
        if (!integer_at(record, offset, LOCATION_BYTES, decoding->big_endian, &word))
            return false;
        offset = (uint16_t)word + (reader->shape == FIELD_REL_LOC ? offset + LOCATION_BYTES : 0);
        size = (size_t)(word >> 16);
    } else if (size == 0 && offset <= record.size) {
        size = record.size - offset;
    }
    if (offset > record.size || size > MIN(record.size - offset, decoding->array_bytes_left))
        return false;
    decoding->array_bytes_left -= size;
    *array = (struct slice){record.data + offset, size};
    return true;
}

static inline bool read_array(struct decoding *decoding, const struct field_reader *reader)
{
    struct slice array;
    if (!locate_array(decoding, reader, &array))
        return false;
    if (reader->blank.kind == VALUE_TEXT) {
        struct event_value *value = &decoding->values[decoding->count++];
        *value = reader->blank;
        value->text = (struct slice){array.data, strnlen(array.data, array.size)};
        return true;
    }
    for (uint16_t i = 0; decoding->count < EVENT_MAX_VALUES / 2 &&
                         read_number(decoding, reader, array, (size_t)i * reader->width);)
        decoding->values[decoding->count - 1].position = ++i;
    return true;
}

bool record_decode(const struct record_plan *plan, struct slice record, bool big_endian,
                   struct event *event)
{
    uint64_t tid;
    if (!integer_at(record, plan->pid_offset, sizeof event->tid, big_endian, &tid) ||
        tid > INT32_MAX)
        return false;

    struct decoding decoding = {plan, record, big_endian, record.size, event->values, 0};
    for (size_t i = 0; i < plan->reader_count; i++) {
        const struct field_reader *reader = &plan->readers[i];
        if (reader->shape == FIELD_SCALAR ? !read_number(&decoding, reader, record, reader->offset)
                                          : !read_array(&decoding, reader))
            return false;
    }
    event->tid = (int32_t)tid;
    event->type = plan->type;
    event->role = plan->type ? plan->type->role : ROLE_NONE;
    event->name = plan->name;
    event->value_count = decoding.count;

    // The kernel ends a marker with a newline, which in text is the end of the line.
    if (event->role == ROLE_MARKER) {
        struct cursor marker = cursor_of(event->values[0].text);
        cursor_last_char(&marker, '\n');
        event->values[0].text = cursor_rest(&marker);
    }
    return true;
}
