// A test case for each budget: one that is broken is a failure, and one that is undecided an error.
#include "report/render.h"

// Of text that is printable already, which leaves only markup and two characters that XML forbids.
static void put_escaped(struct screen *xml, struct slice text)
{
    static const struct {
        const char *plain;
        const char *escaped;
    } escapes[] = {
        {"&", "&amp;"},
        {"<", "&lt;"},
        {">", "&gt;"},
        {"\"", "&quot;"},
        {"\xef\xbf\xbe", "&#xfffd;"},
        {"\xef\xbf\xbf", "&#xfffd;"},
    };
    while (text.size > 0) {
        struct slice taken = {text.data, 1};
        struct slice written = taken;
        for (size_t i = 0; i < COUNT_OF(escapes); i++) {
            if (slice_starts_with(text, slice_of(escapes[i].plain))) {
                taken = slice_of(escapes[i].plain);
                written = slice_of(escapes[i].escaped);
            }
        }
        screen_keep_error(xml, buffer_append(&xml->text, written));
        text = (struct slice){text.data + taken.size, text.size - taken.size};
    }
}

static void put_case(struct screen *xml, const struct check *check,
                     const struct budget_result *result)
{
    CLEANUP(screen_done) struct screen lines = {0};
    screen_text(&lines, slice_of(result->budget.text), SIZE_MAX);
    screen_print(xml, "    <testcase classname=\"proctape\" name=\"");
    put_escaped(xml, buffer_slice(&lines.text));
    screen_clear(&lines);
    check_describe(&lines, check, result);
    screen_keep_error(xml, lines.error);
    if (xml->error < 0)
        return;

    const char *element = result->outcome == OUTCOME_KEPT     ? "system-out"
                          : result->outcome == OUTCOME_BROKEN ? "failure"
                                                              : "error";
    screen_print(xml, "\">\n      <%s", element);
    if (result->outcome != OUTCOME_KEPT) {
        const char *end = memchr(lines.text.data, '\n', lines.text.size);
        screen_print(xml, " message=\"");
        put_escaped(xml, (struct slice){lines.text.data, (size_t)(end - lines.text.data)});
        screen_print(xml, "\"");
    }
    screen_print(xml, ">");
    put_escaped(xml, buffer_slice(&lines.text));
    screen_print(xml, "</%s>\n    </testcase>\n", element);
}

int check_write_junit(const struct check *check, struct output output)
{
    size_t failures = 0;
    size_t errors = 0;
    for (size_t i = 0; i < check->results.count; i++) {
        failures += check->results.items[i]->outcome == OUTCOME_BROKEN;
        errors += !outcome_is_decided(check->results.items[i]->outcome);
    }
    CLEANUP(screen_done) struct screen xml = {0};
    screen_print(&xml,
                 "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                 "  <testsuite name=\"proctape\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
                 check->results.count, failures, errors);
    for (size_t i = 0; i < check->results.count; i++)
        put_case(&xml, check, check->results.items[i]);
    screen_print(&xml, "  </testsuite>\n</testsuites>\n");
    return screen_write(&xml, output);
}
