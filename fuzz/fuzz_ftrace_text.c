#include "fuzz/ftrace_replay.h"
#include "fuzz/harness.h"
#include "fuzz/turns.h"
#include "parsers/ftrace/text_ending.h"
#include "parsers/ftrace/text_trace.h"

#define CHUNKS 5
#define TURNS 32

static void check_items(struct slice input)
{
    struct event_value values[EVENT_MAX_VALUES];
    struct text_item item = {.event.values = values};
    struct cursor text = cursor_of(input);
    for (;;) {
        size_t before = text.at;
        enum text_item_kind kind = text_trace_next(&text, &item);
        REQUIRE(kind == TEXT_NEEDS_MORE ? text.at == before : text.at > before);
        if (kind == TEXT_NEEDS_MORE)
            return;
        if (kind != TEXT_EVENT)
            continue;
        REQUIRE(slice_is_inside(item.header.name, input) &&
                slice_is_inside(item.event.name, input));
        for (size_t i = 0; i < item.event.value_count; i++)
            REQUIRE(slice_is_inside(values[i].text, input));
    }
}

// Where the text is cut may change nothing in the events.
static void check_replays(struct slice input)
{
    struct ftrace_input whole = {.id.kind = FILE_FTRACE_TEXT, .bytes = input};
    struct ftrace_input chunks[CHUNKS];
    struct cursor text = cursor_of(input);
    for (size_t i = 0; i < CHUNKS; i++) {
        struct cursor chunk;
        REQUIRE(cursor_take(&text, cursor_left(&text) / (CHUNKS - i), &chunk));
        chunks[i] = (struct ftrace_input){whole.id, cursor_rest(&chunk), true};
    }
    CLEANUP(ftrace_output_done) struct ftrace_output first = ftrace_replay(&whole, 1, false, false);
    CLEANUP(ftrace_output_done)
    struct ftrace_output cut = ftrace_replay(chunks, CHUNKS, false, true);
    REQUIRE(slice_equals(buffer_slice(&first.json), buffer_slice(&cut.json)));
    REQUIRE(first.totals.bad_lines == cut.totals.bad_lines);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = fuzz_input(data, size);
    check_items(input);
    REQUIRE(text_looks_like_trace(input) || !slice_starts_with(input, SLICE("# tracer: nop\n")));
    REQUIRE(text_ending_judge(input) == ENDING_WHOLE || !slice_ends_with(input, SLICE("\n")));
    if (checks_due(input, 1, TURNS))
        check_replays(input);
    return 0;
}
