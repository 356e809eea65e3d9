#include "proto/ftrace/event_message.h"

#include "parsers/ftrace/marker.h"
#include "parsers/ftrace/task_state.h"
#include "proto/encoder.h"

#include <stdio.h>

// For each of TASK_STATE_LETTERS.
static const uint16_t state_bits[STATE_ENCODING_COUNT][TASK_STATE_LETTER_COUNT] = {
    // clang-format off
    //                  S  D  T  t  X     Z     x     K     W      P      N      I      n      +
    [STATES_OF_4_4]  = {1, 2, 4, 8, 0x10, 0x20, 0x40, 0x80, 0x100, 0x200, 0x400, 0x402, 0,     0x800},
    [STATES_OF_4_8]  = {1, 2, 4, 8, 0x10, 0x20, 0x40, 0x80, 0x100, 0x200, 0x400, 0x402, 0x800, 0x1000},
    [STATES_OF_4_14] = {1, 2, 4, 8, 0x10, 0x20, 0x10, 0,    0,     0x40,  0,     0x80,  0,     0x100},
    // clang-format on
};

enum state_encoding state_encoding_for(const struct manifest *manifest)
{
    struct cursor release = cursor_of(slice_of(manifest->kernel_release));
    uint64_t major;
    uint64_t minor;
    if (strcmp(manifest->kernel_name, "Linux") != 0 ||
        !cursor_unsigned(&release, UINT32_MAX, &major) || !cursor_char(&release, '.') ||
        !cursor_unsigned(&release, UINT32_MAX, &minor) || major < 4 || (major == 4 && minor < 8))
        return STATES_OF_4_4;
    return major == 4 && minor < 14 ? STATES_OF_4_8 : STATES_OF_4_14;
}

static uint64_t number_of(const struct event_value *value, enum state_encoding encoding)
{
    if (value->kind != VALUE_TASK_STATE)
        return value->number;
    uint64_t bits = 0;
    for (size_t i = 0; i < TASK_STATE_LETTER_COUNT; i++)
        if (value->number & BIT(i))
            bits |= state_bits[encoding][i];
    return bits;
}

void event_binding_init(struct event_binding *binding, const struct event_type *type)
{
    *binding = (struct event_binding){.event = protobuf_c_message_descriptor_get_field_by_name(
                                          &pb__ftrace_event__descriptor, type->name)};
    for (size_t i = 0; binding->event && i < EVENT_TYPE_MAX_FIELDS && type->fields[i].name.size;
         i++)
        binding->fields[i] = protobuf_c_message_descriptor_get_field_by_name(
            binding->event->descriptor, type->fields[i].name.data);
}

// The schema's repeated fields all hold 64-bit numbers.
static void append_number(struct arena *arena, char *message, const ProtobufCFieldDescriptor *field,
                          size_t most, uint64_t number)
{
    size_t *count = (size_t *)(void *)(message + field->quantifier_offset);
    uint64_t **numbers = (uint64_t **)(void *)(message + field->offset);
    if (*count == 0)
        *numbers = arena_take(arena, most, sizeof number);
    if (*numbers)
        (*numbers)[(*count)++] = number;
}

static void set_field(struct arena *arena, char *message, const ProtobufCFieldDescriptor *field,
                      struct slice text, uint64_t number)
{
    void *member = message + field->offset;
    if (field->type == PROTOBUF_C_TYPE_BYTES)
        *(ProtobufCBinaryData *)member = arena_text(arena, text);
    else if (field->type == PROTOBUF_C_TYPE_INT64 || field->type == PROTOBUF_C_TYPE_UINT64)
        *(uint64_t *)member = number;
    else
        *(uint32_t *)member = (uint32_t)number;
    *(protobuf_c_boolean *)(void *)(message + field->quantifier_offset) = true;
}

static void *typed_message(struct arena *arena, const struct event_binding *binding,
                           enum state_encoding encoding, const struct event *event)
{
    char *message = arena_message(arena, binding->event->descriptor);
    for (size_t i = 0; message && i < event->value_count; i++) {
        const struct event_value *value = &event->values[i];
        const ProtobufCFieldDescriptor *field = binding->fields[value->field];
        if (!field || value->kind == VALUE_ADDRESS)
            continue;
        if (field->label == PROTOBUF_C_LABEL_REPEATED)
            append_number(arena, message, field, event->value_count, value->number);
        else
            set_field(arena, message, field, value->text, number_of(value, encoding));
    }
    return message;
}

// Perfetto keeps one value for each name, so an array's elements are NAME[0], NAME[1] and so on.
static ProtobufCBinaryData generic_name(struct arena *arena, const struct event_value *value)
{
    if (value->position == 0)
        return arena_text(arena, value->name);
    char name[128];
    snprintf(name, sizeof name, "%.*s[%d]", (int)MIN(value->name.size, sizeof name / 2),
             value->name.data, value->position - 1);
    return arena_text(arena, slice_of(name));
}

static Pb__GenericEvent *generic_message(struct arena *arena, const struct event *event)
{
    Pb__GenericEvent *message = arena_message(arena, &pb__generic_event__descriptor);
    if (!message)
        return NULL;
    // Perfetto would look for the fields of its own message in an event called "print".
    SET_FIELD(
        message, event_name,
        arena_text(arena, event->role == ROLE_MARKER ? SLICE("tracing_mark_write") : event->name));
    message->field = ARENA_POINTERS(arena, event->value_count);
    for (size_t i = 0; i < event->value_count; i++) {
        const struct event_value *value = &event->values[i];
        Pb__GenericEvent__Field *field =
            arena_message(arena, &pb__generic_event__field__descriptor);
        if (arena->failed)
            break;
        SET_FIELD(field, name, generic_name(arena, value));
        if (value->kind == VALUE_TEXT)
            SET_FIELD(field, str_value, arena_text(arena, value->text));
        else if (value->kind == VALUE_SIGNED)
            SET_FIELD(field, int_value, (int64_t)value->number);
        else
            SET_FIELD(field, uint_value, value->number);
        message->field[message->n_field++] = field;
    }
    return message;
}

// What Perfetto would misread, or count as an error, in a typed message goes to it as a generic
// event.
static bool suits_typed_message(const struct event *event)
{
    if (event->role == ROLE_MARKER)
        return marker_is_atrace(event_text(event, SLICE("buf")));
    if (event->role == ROLE_MM_EVENT)
        return (uint64_t)event_number(event, SLICE("type")) < MM_EVENT_KINDS;
    // Until the kernel can hash, every mm has the id 0, and Perfetto would take them for one.
    if (event->role == ROLE_RSS_STAT && event_is_for_other_mm(event))
        return event_number(event, SLICE("mm_id")) != 0;
    return event->type;
}

Pb__FtraceEvent *event_message(struct arena *arena, struct event_binding *bindings,
                               enum state_encoding encoding, const struct event *event)
{
    Pb__FtraceEvent *message = arena_message(arena, &pb__ftrace_event__descriptor);
    if (!message)
        return NULL;
    SET_FIELD(message, timestamp, event->ts_ns);
    SET_FIELD(message, pid, (uint32_t)event->tid);

    struct event_binding *binding =
        suits_typed_message(event) ? &bindings[event->type - event_types] : NULL;
    if (binding && !binding->event)
        event_binding_init(binding, event->type);
    if (binding && binding->event) {
        void *typed = typed_message(arena, binding, encoding, event);
        message->event_case = (Pb__FtraceEvent__EventCase)binding->event->id;
        memcpy((char *)message + binding->event->offset, &typed, sizeof typed);
    } else {
        message->event_case = PB__FTRACE_EVENT__EVENT_GENERIC;
        message->generic = generic_message(arena, event);
    }
    return message;
}
