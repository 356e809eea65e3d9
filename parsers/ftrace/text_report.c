#include "parsers/ftrace/text_report.h"

#include "parsers/ftrace/task_state.h"
#include "parsers/ftrace/text_body.h"

// From libtraceevent's sched_switch plugin. The fields are in the order of the event table.
static const struct {
    char event[EVENT_NAME_BYTES];
    char pattern[EVENT_PATTERN_BYTES];
} plugin_patterns[] = {
    {"sched_switch", "%s:%d \\[%d\\] %t ==> %s:%d \\[%d\\]"},
    {"sched_wakeup", "%s:%d \\[%d\\][ success=%d] CPU:%d"},
};

/*@ requires readable(letters);
    assigns \nothing; */
static uint64_t state_of(struct slice letters)
{
    struct cursor text = cursor_of(letters);
    uint64_t state;
    return task_state_parse(&text, &state) ? state : 0;
}

// The plugin has an old table of states, by which an idle task's bit is a lone W. No kernel
// switches a task out in that state.
/*@ requires has_room(values) && count <= EVENT_MAX_VALUES;
    assigns values[0 .. EVENT_MAX_VALUES - 1]; */
static void correct_idle_state(struct event_value *values, size_t count)
{
    uint64_t waking = state_of(SLICE("W"));
    /*@ loop invariant 0 <= i <= count;
        loop assigns i, values[0 .. EVENT_MAX_VALUES - 1];
        loop variant count - i; */
    for (size_t i = 0; i < count; i++)
        if (values[i].kind == VALUE_TASK_STATE && values[i].number == waking)
            values[i].number = state_of(SLICE("I"));
}

// Empty if the plugin leaves the event alone.
/*@ requires readable(event);
    assigns \nothing;
    ensures readable(\result); */
static struct slice plugin_pattern(struct slice event)
{
    /*@ loop invariant 0 <= i;
        loop assigns i;
        loop variant sizeof(plugin_patterns) / sizeof(plugin_patterns[0]) - i; */
    for (size_t i = 0; i < COUNT_OF(plugin_patterns); i++)
        if (slice_equals(event, SLICE_IN(plugin_patterns[i].event)))
            return SLICE_IN(plugin_patterns[i].pattern);
    return SLICE("");
}

/*@ requires readable(body) && readable(event->name) && has_room(event->values);
    assigns event->type, event->role, event->value_count,
        event->values[0 .. EVENT_MAX_VALUES - 1]; */
static bool parse_by_plugin(struct slice body, struct event *event)
{
    size_t row = 0;
    const struct event_type *type = event_type_next(event->name, &row);
    struct slice pattern = plugin_pattern(event->name);
    if (!type || pattern.size == 0 || !text_body_match(body, type, pattern, event))
        return false;
    correct_idle_state(event->values, event->value_count);
    return true;
}

// "tracing_mark_write: TEXT", or with -R "ip=tracing_mark_write buf=TEXT".
/*@ requires sound(*text);
    assigns text->at;
    ensures sound(*text); */
static bool take_writer(struct cursor *text)
{
    struct slice writer;
    return cursor_word(text, &writer) &&
           (slice_ends_with(writer, SLICE(":")) ? cursor_char(text, ' ') || cursor_at_end(text)
                                                : cursor_literal(text, SLICE(" buf=")));
}

/*@ requires readable(body) && readable(event);
    assigns \nothing;
    ensures sound(\result); */
static struct cursor without_prefix(struct slice body, struct slice event)
{
    struct cursor text = cursor_of(body);
    cursor_blanks(&text);
    struct cursor marker = text;
    if (slice_equals(event, SLICE("print")) && take_writer(&marker))
        return marker;
    return text;
}

bool text_report_body_parse(struct slice body, struct event *event)
{
    struct cursor text = without_prefix(body, event->name);
    body = cursor_rest(&text);
    return text_body_parse(body, event) || parse_by_plugin(body, event);
}
