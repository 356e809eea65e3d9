#include "fuzz/harness.h"
#include "parsers/ftrace/systrace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = fuzz_input(data, size);
    struct cursor text = cursor_of(input);
    size_t carriage_returns;
    if (atrace_packed_parse(&text, &carriage_returns))
        REQUIRE(carriage_returns <= 2 && cursor_left(&text) >= 2);
    else
        REQUIRE(text.at == 0);

    struct systrace_page page = {0};
    bool in_threads = false;
    text = cursor_of(input);
    for (struct cursor line; cursor_line(&text, &line);) {
        struct slice whole = cursor_rest(&line);
        bool was_outside = page.part == SYSTRACE_OUTSIDE;
        REQUIRE(was_outside == (systrace_page_line(&page, &line) == SYSTRACE_OUTSIDE));
        REQUIRE(slice_starts_with(whole, cursor_rest(&line)));
        struct systrace_thread thread;
        if (systrace_thread_parse(line, &in_threads, &thread))
            REQUIRE(thread.pid >= 0 && thread.tid >= 0 && slice_is_inside(thread.name, whole));
    }
    return 0;
}
