// The JSON form of a systrace, which holds the text trace as one string.
#include "base/input_limits.h"
#include "base/quantity.h"
#include "import/traces/unpacking.h"
#include "parsers/cursor.h"

#include <jansson.h>

bool systrace_json_probe(struct slice head)
{
    static const char *const keys[] = {"\"systemTraceEvents\"", "\"traceEvents\"",
                                       "\"androidProcessDump\""};
    struct cursor text = cursor_text(head, 0);
    cursor_space(&text);
    for (size_t i = 0; i < COUNT_OF(keys) && cursor_peek(&text) == '{'; i++)
        if (memmem(head.data, head.size, keys[i], strlen(keys[i])))
            return true;
    return false;
}

static int load(const struct unpacking *to, json_t **document)
{
    struct failure *failure = to->reading->failure;
    CLEANUP(buffer_done) struct buffer bytes = {0};
    int result;
    while ((result = unpacking_read(to, &bytes)) > 0)
        if (bytes.size > LIMIT_SYSTRACE_JSON_BYTES)
            return failure_set(failure, -EFBIG, "%s is larger than the limit of %s for JSON",
                               to->name, quantity_format_size(LIMIT_SYSTRACE_JSON_BYTES).text);
    if (result < 0)
        return result;
    struct cursor text = cursor_text(buffer_slice(&bytes), 0);
    json_error_t error;
    *document = json_loadb(cursor_rest(&text).data, cursor_left(&text),
                           JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &error);
    if (*document)
        return 0;
    if (json_error_code(&error) == json_error_out_of_memory)
        return -ENOMEM;
    return failure_set(failure, -EINVAL,
                       "%s was taken for a systrace in JSON, but is cut short or damaged at byte "
                       "%d: %s",
                       to->name, error.position, error.text);
}

static struct slice member_text(const json_t *document, const char *key)
{
    const json_t *member = json_object_get(document, key);
    return (struct slice){json_string_value(member), json_string_length(member)};
}

static int add_members(const struct unpacking *to, const json_t *document)
{
    struct slice trace = member_text(document, "systemTraceEvents");
    if (trace.size == 0)
        return failure_set(to->reading->failure, -EINVAL,
                           "%s is a JSON trace with no ftrace text (systemTraceEvents); open it at "
                           "https://ui.perfetto.dev",
                           to->name);
    int result = unpacking_add(to, trace, "trace");
    // The string's end shows that its last line is whole.
    if (result == 0 && !slice_ends_with(trace, SLICE("\n")))
        result = spool_append(to->spool, SLICE("\n"));
    return result < 0 ? result
                      : unpacking_add_threads(to, member_text(document, "androidProcessDump"));
}

int systrace_json_unpack(const struct unpacking *to)
{
    json_t *document = NULL;
    int result = load(to, &document);
    if (result == 0)
        result = add_members(to, document);
    json_decref(document);
    return result;
}
