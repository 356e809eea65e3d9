// Events, from records and from text.
//
// Eva: follow is_syscall
// Eva: split parse_format_lines result
// Eva: unroll by_digit
//
// Frama-C 25 crashes on an initialiser for an array whose size is a quotient.
// Eva: replace [16 / 4] by [4]
//
// Eva cannot follow recursion, so this is an induction. The outer call of match_pattern has any
// match, and is shown to do what eva/stand_ins.c takes the inner one to.
// Eva: replace match_pattern(attempt, count) by recurses(&attempt, sizeof attempt, count)

#include "parsers/ftrace/event.h"
#include "parsers/ftrace/event_types.h"
#include "parsers/ftrace/format.h"
#include "parsers/ftrace/record.h"
#include "parsers/ftrace/task_state.h"
#include "parsers/ftrace/text_body.h"
#include "parsers/ftrace/text_report.h"
#include "parsers/ftrace/text_syscall.h"
#include "parsers/ftrace/text_trace.h"
#include "scripts/proof/eva/driver.h"

// Eva cannot tell how far this has been filled, so it starts initialised. That it stays so shows
// that each value is written whole.
static struct event_value values[EVENT_MAX_VALUES];

static void drive_values(const struct event *event)
{
    RETURNS(const void *, event_find(event, any_text()));
    RETURNS(int64_t, event_number(event, any_text()));
    RETURNS(struct slice, event_text(event, any_text()));
    RETURNS(int32_t, event_subject(event));
    RETURNS(bool, event_is_for_other_mm(event));
}

static void drive_records(const struct event_format *format)
{
    struct record_plan plan;
    if (any)
        record_plan_init(&plan, format);
    else
        record_plan_init_as(&plan, format, any ? &event_types[any] : NULL, any);
    SET(plan);

    struct event event;
    event.values = values;
    if (record_decode(&plan, any_text(), any, &event)) {
        // These are the caller's to set.
        event.ts_ns = event.cpu = event.tgid = 0;
        event.task_name = any_text();
        SET(event);
        drive_values(&event);
    }
    SET(values);
    SETS_IF_TRUE(uint16_t, record_id(any_text(), any, &out));
}

static void drive_formats(void)
{
    PARSES(struct event_format, event_format_parse);
    PARSES(struct page_layout, page_layout_parse);

    struct event_format format;
    struct parse_error error;
    if (event_format_parse(any_text(), &format, &error) == 0)
        drive_records(&format);
}

static void drive_text(void)
{
    struct cursor text = any_cursor();
    struct text_item item;
    item.event.values = values;
    enum text_item_kind kind = text_trace_next(&text, &item);
    if (kind == TEXT_EVENT) {
        SET(item.header);
        SET(item.event);
        drive_values(&item.event);
    }
    if (kind == TEXT_LOSS)
        SET(item.header.cpu);
    if (kind == TEXT_LOSS || kind == TEXT_OVERWRITTEN)
        SET(item.lost_events);
    SET(text);
    SET(values);
    RETURNS(bool, text_trace_is_in_other_format(any_text()));
}

int main(void)
{
    set_to_any(values, sizeof values);
    drive_formats();
    drive_text();
    RETURNS(const void *, event_type_of_vendor(any_text()));
    RETURNS(struct task_state_text, task_state_format(any));
}
