// The page that systrace writes: its whole viewer, and then the trace in parts.
#include "base/input_limits.h"
#include "import/traces/unpacking.h"
#include "parsers/ftrace/systrace.h"

#include <strings.h>

struct page_reader {
    const struct unpacking *to;
    struct systrace_page page;
    size_t traces;
    bool in_trace;
    struct buffer process_dump;
};

static bool starts_with_tag(struct cursor text, const char *tag)
{
    return cursor_left(&text) >= strlen(tag) &&
           strncasecmp(cursor_rest(&text).data, tag, strlen(tag)) == 0;
}

bool systrace_html_probe(struct slice head)
{
    struct cursor text = cursor_text(head, 0);
    cursor_space(&text);
    if (!starts_with_tag(text, "<!DOCTYPE html") && !starts_with_tag(text, "<html"))
        return false;
    // The trace itself may lie megabytes further on, behind the viewer.
    static const char *const signs[] = {"Android System Trace", "<!-- BEGIN TRACE -->",
                                        "class=\"trace-data\"", "linuxPerfData",
                                        "<title>Trace from ",   "i18n-values=\"dir:textdirection"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (memmem(head.data, head.size, signs[i], strlen(signs[i])))
            return true;
    return false;
}

static int take_line(struct page_reader *reader, struct cursor line)
{
    enum systrace_part part = systrace_page_line(&reader->page, &line);
    int result = 0;
    if (part == SYSTRACE_FTRACE) {
        if (!reader->in_trace)
            result = unpacking_add(reader->to, SLICE(""), "part-%zu/trace", ++reader->traces);
        reader->in_trace = true;
        if (result == 0)
            result = spool_append(reader->to->spool, cursor_rest(&line));
        if (result == 0)
            result = spool_append(reader->to->spool, SLICE("\n"));
    } else if (part == SYSTRACE_PROCESSES && reader->process_dump.size < LIMIT_TRACE_TABLES_BYTES) {
        result = buffer_printf(&reader->process_dump, "%.*s\n", (int)cursor_left(&line),
                               cursor_rest(&line).data);
    }
    reader->in_trace &= reader->page.part == SYSTRACE_FTRACE;
    return result;
}

// Leaves the start of a line in `bytes`; of one past the limit, only enough to be refused.
static int take_lines(struct page_reader *reader, struct buffer *bytes)
{
    struct cursor text = cursor_of(buffer_slice(bytes));
    int result = 0;
    for (struct cursor line; result == 0 && cursor_whole_line(&text, &line);)
        result = take_line(reader, line);
    bytes->size = (size_t)MIN(cursor_left(&text), LIMIT_TRACE_LINE_BYTES + 1);
    memmove(bytes->data, cursor_rest(&text).data, bytes->size);
    return result;
}

static int read_page(struct page_reader *reader)
{
    CLEANUP(buffer_done) struct buffer bytes = {0};
    int result;
    while ((result = unpacking_read(reader->to, &bytes)) > 0)
        if ((result = take_lines(reader, &bytes)) < 0)
            break;
    if (result < 0 || reader->page.part == SYSTRACE_OUTSIDE)
        return result;
    // A last line that does not close its part was cut.
    struct systrace_page ahead = reader->page;
    struct cursor line = cursor_of(buffer_slice(&bytes));
    systrace_page_line(&ahead, &line);
    return ahead.part == SYSTRACE_OUTSIDE ? take_line(reader, cursor_of(buffer_slice(&bytes)))
                                          : ERROR_CUT;
}

int systrace_html_unpack(const struct unpacking *to)
{
    struct page_reader reader = {.to = to};
    int ending = read_page(&reader);
    int result = unpacking_add_threads(to, buffer_slice(&reader.process_dump));
    buffer_done(&reader.process_dump);
    if (result < 0 || ending < 0)
        return result < 0 ? result : ending;
    if (reader.traces > 0)
        return 0;
    return failure_set(
        to->reading->failure, -EINVAL,
        reader.page.has_packed_part
            ? "%s is a trace2html page, whose trace is packed in base64; give the "
              "trace that it was made from, or what catapult's html2trace makes of it"
            : "%s was taken for a systrace page, but holds no ftrace text",
        to->name);
}
