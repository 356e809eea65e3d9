#include "parsers/ftrace/record.h"

#define LOCATION_BYTES 4

/*@ requires readable(declared) && readable(type);
    assigns \nothing; */
static bool is_type(struct slice declared, struct slice type)
{
    struct cursor text = cursor_of(declared);
    cursor_literal(&text, SLICE("const "));
    return slice_equals(cursor_rest(&text), type);
}

// Whatever is neither text nor numbers of a known width is read as an array of bytes.
/*@ requires named(field);
    assigns \nothing;
    ensures valid_width(\result.width); */
static struct field_reader reader_of(struct format_field field)
{
    enum value_kind kind = field.is_signed ? VALUE_SIGNED : VALUE_UNSIGNED;
    enum field_shape shape = field.shape;
    uint32_t width = field.size;
    if (shape == FIELD_SCALAR && integer_width_is_valid(width)) {
        if (is_type(field.type, SLICE("char *")))
            kind = VALUE_ADDRESS;
    } else {
        bool is_text = is_type(field.type, SLICE("char"));
        shape = shape == FIELD_SCALAR ? FIELD_ARRAY : shape;
        width = field.length ? field.size / field.length : 0;
        if (is_text || !integer_width_is_valid(width)) {
            kind = is_text ? VALUE_TEXT : VALUE_UNSIGNED;
            width = 1;
        }
    }
    return (struct field_reader){
        {.name = field.name, .kind = kind}, shape, field.offset, field.size, width};
}

/*@ requires planned(*plan) && plan->reader_count < LIMIT_EVENT_FIELDS && valid_width(reader.width);
    assigns *plan;
    ensures planned(*plan);
    ensures plan->reader_count == \old(plan->reader_count) + 1; */
static void add_reader(struct record_plan *plan, struct field_reader reader)
{
    plan->has_addresses = plan->has_addresses || reader.blank.kind == VALUE_ADDRESS;
    plan->readers[plan->reader_count++] = reader;
}

/*@ requires parsed(*format) && readable_field(wanted);
    assigns \nothing;
    ensures named(\result); */
static struct format_field find_field(const struct event_format *format,
                                      const struct event_field *wanted)
{
    struct format_field field = event_format_field(format, event_name_text(&wanted->name));
    return field.name.size ? field : event_format_field(format, event_name_text(&wanted->alias));
}

// Makes `blank` that of a typed event's field. False if only one of the two is text.
/*@ requires readable_field(wanted);
    assigns *blank; */
static bool make_typed(struct event_value *blank, const struct event_field *wanted, uint16_t index)
{
    enum value_kind kind = wanted->kind;
    if ((blank->kind == VALUE_TEXT || blank->kind == VALUE_ADDRESS) != (kind == VALUE_TEXT))
        return false;
    if (kind == VALUE_TASK_STATE)
        blank->kind = VALUE_TASK_STATE;
    blank->name = event_name_text(&wanted->name);
    blank->field = index;
    return true;
}

/*@ requires planned(*plan) && plan->reader_count <= index < EVENT_TYPE_MAX_FIELDS;
    requires parsed(*format) && readable_field(wanted);
    assigns *plan;
    ensures planned(*plan);
    ensures plan->reader_count <= index + 1; */
static bool plan_field(struct record_plan *plan, const struct event_format *format,
                       const struct event_field *wanted, uint16_t index)
{
    struct format_field field = find_field(format, wanted);
    if (field.name.size == 0)
        return wanted->optional;

    struct field_reader reader = reader_of(field);
    if (!make_typed(&reader.blank, wanted, index))
        return false;
    add_reader(plan, reader);
    if (reader.blank.kind == VALUE_TASK_STATE)
        plan->state_bits = task_state_bits_parse(format->print_format);
    return true;
}

/*@ requires readable_type(type) && index < EVENT_TYPE_MAX_FIELDS;
    assigns \nothing;
    ensures \result != \null ==> readable_field(\result); */
static const struct event_field *field_at(const struct event_type *type, uint16_t index)
{
    return type->fields[index].name.size ? &type->fields[index] : NULL;
}

/*@ requires type == \null || readable_type(type);
    assigns *plan;
    ensures planned(*plan) && plan->reader_count == 0; */
static void start_plan(struct record_plan *plan, const struct event_type *type)
{
    plan->type = type;
    plan->role = type ? type->role : ROLE_NONE;
    plan->has_addresses = false;
    plan->reader_count = 0;
}

/*@ requires parsed(*format) && readable_type(type);
    assigns *plan;
    ensures \result ==> planned(*plan); */
static bool plan_typed(struct record_plan *plan, const struct event_format *format,
                       const struct event_type *type, uint64_t trace_level)
{
    if (type->level > trace_level)
        return false;
    start_plan(plan, type);
    /*@ loop invariant plan->reader_count <= i <= EVENT_TYPE_MAX_FIELDS;
        loop invariant planned(*plan);
        loop assigns i, *plan;
        loop variant EVENT_TYPE_MAX_FIELDS - i; */
    for (uint16_t i = 0; i < EVENT_TYPE_MAX_FIELDS; i++) {
        const struct event_field *wanted = field_at(type, i);
        if (wanted && !plan_field(plan, format, wanted, i))
            return false;
    }
    return true;
}

/*@ requires parsed(*format);
    assigns *plan;
    ensures \result ==> planned(*plan); */
static bool plan_by_name(struct record_plan *plan, const struct event_format *format,
                         uint64_t trace_level)
{
    size_t row = 0;
    /*@ loop assigns row, type, *plan;
        loop variant SIZE_MAX - row; */
    for (const struct event_type *type; (type = event_type_next(format->name, &row));)
        if (plan_typed(plan, format, type, trace_level))
            return true;
    return false;
}

/*@ requires parsed(*format);
    assigns *plan;
    ensures planned(*plan); */
static void plan_generic(struct record_plan *plan, const struct event_format *format)
{
    start_plan(plan, NULL);
    /*@ loop invariant plan->reader_count <= i <= format->field_count;
        loop invariant planned(*plan);
        loop assigns i, *plan;
        loop variant format->field_count - i; */
    for (size_t i = 0; i < format->field_count; i++)
        if (!slice_starts_with(format->fields[i].name, SLICE("common_")))
            add_reader(plan, reader_of(format->fields[i]));
}

void record_plan_init(struct record_plan *plan, const struct event_format *format)
{
    record_plan_init_as(plan, format, NULL, UINT64_MAX);
}

void record_plan_init_as(struct record_plan *plan, const struct event_format *format,
                         const struct event_type *likely, uint64_t trace_level)
{
    *plan = (struct record_plan){.id = format->id, .name = format->name};
    plan->pid_offset = event_format_field(format, SLICE("common_pid")).offset;
    if (!(likely && plan_typed(plan, format, likely, trace_level)) &&
        !plan_by_name(plan, format, trace_level))
        plan_generic(plan, format);
}

struct decoding {
    struct slice record;
    bool big_endian;
    size_t array_bytes_left; // arrays may not overlap so as to outgrow their record
    struct event_value *values;
    size_t count;
};

/*@ predicate can_add(struct decoding d) =
        readable(d.record) && has_room(d.values) && d.count < EVENT_MAX_VALUES; */

/*@ assigns *value; */
static inline void set_number(struct event_value *value, const struct event_value *blank,
                              uint64_t number)
{
    *value = *blank;
    value->number = number;
}

/*@ assigns *value; */
static inline void set_text(struct event_value *value, const struct event_value *blank,
                            struct slice text)
{
    *value = *blank;
    value->text = text;
}

// The kernel ends a marker with a newline, which in text is the end of the line.
/*@ requires readable(array);
    assigns \nothing; */
static inline struct slice text_in(struct slice array, enum event_role role)
{
    size_t size = strnlen(array.data, array.size);
    if (role == ROLE_MARKER && size > 0 && array.data[size - 1] == '\n')
        size--;
    return (struct slice){array.data, size};
}

/*@ requires can_add(*decoding) && valid_width(reader->width) && \valid(state_bits);
    requires readable(bytes);
    assigns decoding->count, decoding->values[0 .. EVENT_MAX_VALUES - 1];
    ensures decoding->count == \old(decoding->count) + (\result ? 1 : 0); */
static inline bool read_number(struct decoding *decoding, const struct field_reader *reader,
                               const struct task_state_bits *state_bits, struct slice bytes,
                               size_t offset)
{
    uint64_t number;
    if (!integer_at(bytes, offset, reader->width, decoding->big_endian, &number))
        return false;
    if (reader->blank.kind == VALUE_SIGNED)
        number = integer_sign_extend(number, reader->width);
    else if (reader->blank.kind == VALUE_TASK_STATE)
        number = task_state_from_bits(state_bits, number);
    set_number(&decoding->values[decoding->count++], &reader->blank, number);
    return true;
}

/*@ requires readable(decoding->record);
    assigns decoding->array_bytes_left, *array;
    ensures \result ==> readable(*array); */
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
        size = (size_t)(word / 0x10000);
    } else if (size == 0 && offset <= record.size) {
        size = record.size - offset;
    }
    if (offset > record.size || size > record.size - offset || size > decoding->array_bytes_left)
        return false;
    decoding->array_bytes_left -= size;
    *array = (struct slice){record.data + offset, size};
    return true;
}

/*@ requires can_add(*decoding) && valid_width(reader->width) && \valid(state_bits);
    requires readable(array);
    assigns decoding->count, decoding->values[0 .. EVENT_MAX_VALUES - 1];
    ensures decoding->count <= \max(\old(decoding->count), EVENT_MAX_VALUES / 2); */
static inline void read_elements(struct decoding *decoding, const struct field_reader *reader,
                                 const struct task_state_bits *state_bits, struct slice array)
{
    /*@ loop invariant decoding->count <= \max(\at(decoding->count, Pre), EVENT_MAX_VALUES / 2);
        loop assigns i, decoding->count, decoding->values[0 .. EVENT_MAX_VALUES - 1];
        loop variant EVENT_MAX_VALUES - decoding->count; */
    for (uint16_t i = 0;
         decoding->count < EVENT_MAX_VALUES / 2 &&
         read_number(decoding, reader, state_bits, array, (size_t)i * reader->width);)
        decoding->values[decoding->count - 1].position = ++i;
}

/*@ requires can_add(*decoding) && valid_width(reader->width) && \valid(state_bits);
    assigns decoding->count, decoding->array_bytes_left,
        decoding->values[0 .. EVENT_MAX_VALUES - 1];
    ensures decoding->count <= \max(\old(decoding->count) + 1, EVENT_MAX_VALUES / 2); */
static inline bool read_field(struct decoding *decoding, const struct field_reader *reader,
                              const struct task_state_bits *state_bits, enum event_role role)
{
    struct slice array;
    if (reader->shape == FIELD_SCALAR)
        return read_number(decoding, reader, state_bits, decoding->record, reader->offset);
    if (!locate_array(decoding, reader, &array))
        return false;
    if (reader->blank.kind == VALUE_TEXT)
        set_text(&decoding->values[decoding->count++], &reader->blank, text_in(array, role));
    else
        read_elements(decoding, reader, state_bits, array);
    return true;
}

bool record_decode(const struct record_plan *plan, struct slice record, bool big_endian,
                   struct event *event)
{
    uint64_t tid;
    if (!integer_at(record, plan->pid_offset, sizeof event->tid, big_endian, &tid) ||
        tid > INT32_MAX)
        return false;

    struct decoding decoding = {record, big_endian, record.size, event->values, 0};
    /*@ loop invariant 0 <= i <= plan->reader_count;
        loop invariant decoding.count <= EVENT_MAX_VALUES / 2 + i;
        loop assigns i, decoding.count, decoding.array_bytes_left,
            event->values[0 .. EVENT_MAX_VALUES - 1];
        loop variant plan->reader_count - i; */
    for (size_t i = 0; i < plan->reader_count; i++)
        if (!read_field(&decoding, &plan->readers[i], &plan->state_bits, plan->role))
            return false;
    event->tid = (int32_t)tid;
    event->type = plan->type;
    event->role = plan->role;
    event->name = plan->name;
    event->value_count = decoding.count;
    return true;
}
