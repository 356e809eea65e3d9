// Trace events, from records and from text. An event is its name, a star if it has a type, and its
// values; text among them is in quotes.
#include "parsers/ftrace/page.h"
#include "parsers/ftrace/record.h"
#include "parsers/ftrace/text_body.h"
#include "parsers/ftrace/text_ending.h"
#include "parsers/ftrace/text_report.h"
#include "parsers/ftrace/text_trace.h"
#include "tests/unit/scenes/parsers/play.h"

#include <inttypes.h>

#define SHOWN(slice) (int)(slice).size, (slice).size ? (slice).data : ""

static struct event_value values[EVENT_MAX_VALUES];

static void say_value(const struct event_value *value)
{
    if (value->kind == VALUE_TEXT)
        say("%.*s='%.*s'", SHOWN(value->name), SHOWN(value->text));
    else if (value->kind == VALUE_TASK_STATE)
        say("%.*s=%s", SHOWN(value->name), task_state_format(value->number).text);
    else if (value->kind == VALUE_ADDRESS)
        say("%.*s=@%" PRIu64, SHOWN(value->name), value->number);
    else if (value->position > 1)
        say(value->kind == VALUE_SIGNED ? "%" PRId64 : "%" PRIu64, value->number);
    else
        say(value->kind == VALUE_SIGNED ? "%.*s=%" PRId64 : "%.*s=%" PRIu64, SHOWN(value->name),
            value->number);
}

static void say_event(const struct event *event)
{
    if (event->type)
        say("%s*", event->type->name);
    else
        say("%.*s", SHOWN(event->name));
    for (size_t i = 0; i < event->value_count; i++)
        say_value(&event->values[i]);
    expect_number("count", (int64_t)event->value_count);
}

static void check_format(void)
{
    static struct event_format format;
    struct parse_error error;
    int result = event_format_parse(word_text(0), &format, &error);
    for (size_t i = 2; result == 0 && i < format.field_count; i++) {
        const struct format_field *field = &format.fields[i];
        say("%.*s:%.*s", SHOWN(field->name), SHOWN(field->type));
        say_choice("- array data_loc rel_loc", field->shape);
        SAY_NUMBER(field, length);
        SAY_FLAG(field, is_signed);
    }
    expect_result(result, &error);
}

static void check_layout(void)
{
    struct page_layout layout = {0};
    struct parse_error error;
    int result = page_layout_parse(word_text(0), &layout, &error);
    say("%u %u %u %u", layout.commit_offset, layout.word_bytes, layout.data_offset,
        layout.page_bytes);
    expect_result(result, &error);
}

// page BYTES, with a commit field of four bytes. Each record is its time and its bytes.
static void check_page(void)
{
    struct page_layout layout = {(uint32_t)given_number("page_bytes", 4096), 8, 4, 12, false};
    expect_number("looks_big_endian", pages_look_big_endian(word_text(0), &layout));
    GIVE(&layout, big_endian);
    struct page page = {0};
    struct parse_error error;
    int result = page_open(word_text(0), &layout, &page, &error);
    SAY_FLAG(&page, follows_loss);
    SAY_NUMBER(&page, lost_events);
    struct page_record record;
    while (result >= 0 && (result = page_next(&page, &record, &error)) > 0)
        say("%" PRIu64 ":%.*s", record.ts_ns, SHOWN(record.bytes));
    expect_result(result, &error);
}

// record NAME BYTES FIELD... Each field is "DECLARATION;OFFSET;SIZE;SIGNED". The record's first
// four bytes are the pid.
static void check_record(void)
{
    static struct event_format format;
    static struct record_plan plan;
    CLEANUP(buffer_done) struct buffer text = {0};
    assert_ok(buffer_printf(&text,
                            "name: %s\nID: 1\nfield:short common_type; offset:0; size:2;\n"
                            "field:int common_pid; offset:0; size:4;\n",
                            scene_string(word_text(0))));
    for (size_t i = 2; i < word_count(); i++) {
        struct cursor field = cursor_of(word_text(i));
        struct cursor part;
        static const char *const keys[] = {"field", "offset", "size", "signed"};
        for (size_t k = 0; k < COUNT_OF(keys) && cursor_until(&field, ';', &part); k++)
            assert_ok(buffer_printf(&text, "%s:%s; ", keys[k], scene_string(cursor_rest(&part))));
        assert_ok(buffer_append(&text, SLICE("\n")));
    }
    assert_ok(event_format_parse(buffer_slice(&text), &format, &(struct parse_error){0}));
    record_plan_init_as(&plan, &format, event_type_of_vendor(given_text("likely", SLICE(""))),
                        (uint64_t)given_number("level", 9));
    struct event event = {.values = values};
    bool has_decoded = record_decode(&plan, word_text(1), given_number("big_endian", 0), &event);
    say_event(&event);
    expect_parsed(has_decoded);
    EXPECT(&event, tid);
    EXPECT(&plan, has_addresses);
}

// state BITS [PRINT_FORMAT]
static void check_state(void)
{
    struct task_state_bits bits =
        task_state_bits_parse(word_count() > 1 ? word_text(1) : SLICE(""));
    say("%s", task_state_format(task_state_from_bits(&bits, (uint64_t)word_number(0))).text);
    expect_parsed(true);
}

// body NAME TEXT, as the kernel prints it; `reported` as trace-cmd does
static void check_body(void)
{
    struct event event = {.name = word_text(0), .values = values};
    bool is_kernels = slice_equals(statement_verb(), SLICE("body"));
    bool has_parsed = (is_kernels ? text_body_parse : text_report_body_parse)(word_text(1), &event);
    say_event(&event);
    expect_parsed(has_parsed);
    expect_number("subject", event_subject(&event));
}

static void check_start(void)
{
    struct cursor line = first_word();
    struct text_header header = {0};
    bool has_parsed = text_header_parse(&line, &header);
    say_text("name", header.has_name ? header.name : SLICE("?"));
    SAY_NUMBER(&header, tid);
    SAY_NUMBER(&header, tgid);
    SAY_NUMBER(&header, cpu);
    SAY_NUMBER(&header, ts_ns);
    SAY_TEXT(&header, event);
    SAY_FLAG(&header, is_syscall);
    SAY_FLAG(&header, is_from_report);
    expect_parsed(has_parsed);
    expect_text("rest", cursor_rest(&line));
}

static void check_trace(void)
{
    struct cursor text = first_word();
    struct text_item item = {.event.values = values};
    for (enum text_item_kind kind; (kind = text_trace_next(&text, &item)) != TEXT_NEEDS_MORE;) {
        say_choice("- - loss overwritten comment bad", kind);
        if (kind == TEXT_EVENT) {
            SAY_TEXT(&item.event, task_name);
            say_event(&item.event);
        }
        if (kind == TEXT_LOSS)
            SAY_NUMBER(&item.header, cpu);
        if (kind == TEXT_LOSS || kind == TEXT_OVERWRITTEN)
            say("%" PRIu64, item.lost_events);
    }
    say_flag("more", !cursor_at_end(&text));
    expect_parsed(true);
    expect_number("looks_like_one", text_looks_like_trace(word_text(0)));
    expect_number("is_in_other_format", text_trace_is_in_other_format(word_text(0)));
    expect_choice("ending", "whole likely doubtful", text_ending_judge(word_text(0)));
}

const struct verb event_verbs[] = {
    {"format", check_format}, {"layout", check_layout},
    {"page", check_page},     {"record", check_record},
    {"state", check_state},   {"body", check_body},
    {"reported", check_body}, {"start", check_start},
    {"trace", check_trace},   {0},
};
