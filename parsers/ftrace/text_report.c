#include "parsers/ftrace/text_report.h"

#include "parsers/ftrace/task_state.h"
#include "parsers/ftrace/text_body.h"

// From libtraceevent's sched_switch plugin. The fields are in the order of the event table.
static const struct {
    const char *event;
    const char *pattern;
} plugin_patterns[] = {
    {"sched_switch", "%s:%d \\[%d\\] %t ==> %s:%d \\[%d\\]"},
    {"sched_wakeup", "%s:%d \\[%d\\][ success=%d] CPU:%d"},
};

// The plugin has an old table of states, by which an idle task's bit is a lone W. No kernel
// switches a task out in that state.
static void correct_idle_state(struct event *event)
{
    struct cursor letters = cursor_of(SLICE("W I"));
    uint64_t waking;
    uint64_t idle;
    if (!task_state_parse(&letters, &waking) || !cursor_blanks(&letters) ||
        !task_state_parse(&letters, &idle))
        return;
    for (size_t i = 0; i < event->value_count; i++)
        if (event->values[i].kind == VALUE_TASK_STATE && event->values[i].number == waking)
            event->values[i].number = idle;
}

static bool parse_by_plugin(struct slice body, const struct event_type *type, struct event *event)
{
    for (size_t i = 0; i < COUNT_OF(plugin_patterns); i++) {
        if (slice_equals(event->name, slice_of(plugin_patterns[i].event)) &&
            text_body_match(body, type, plugin_patterns[i].pattern, event)) {
            correct_idle_state(event);
            return true;
        }
    }
    return false;
}

// "tracing_mark_write: TEXT", or with -R "ip=tracing_mark_write buf=TEXT".
static bool take_writer(struct cursor *text)
{
    struct slice writer;
    return cursor_word(text, &writer) &&
           (slice_ends_with(writer, SLICE(":")) ? cursor_char(text, ' ') || cursor_at_end(text)
                                                : cursor_literal(text, SLICE(" buf=")));
}

bool text_report_body_parse(struct slice body, struct event *event)
{
    struct cursor text = cursor_of(body);
    cursor_blanks(&text);
    struct cursor marker = text;
    if (slice_equals(event->name, SLICE("print")) && take_writer(&marker))
        text = marker;
    body = cursor_rest(&text);
    return text_body_parse(body, event) ||
           parse_by_plugin(body, event_type_named(event->name, NULL), event);
}
