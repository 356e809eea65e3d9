#include "tests/unit/parsers/examples.h"

#include "export/parsed/parsed.h"
#include "fuzz/harness.h"

bool describe(const char *kind, struct slice input, struct buffer *text)
{
    struct parse_error error = {0};
    char *copy = exact_copy(input);
    text->size = 0;
    int status =
        parsed_print(parsed_kind_find(kind), (struct slice){copy, input.size}, text, &error);
    free(copy);
    if (status < 0) {
        assert_true(is_proper_error(status, error, input));
        text->size = 0;
        assert_ok(buffer_printf(text, "bad %s at %zu.", error.field, error.offset));
        return false;
    }
    for (size_t i = 0; i < text->size; i++)
        if (text->data[i] == '"')
            text->data[i] = '\'';
    text->data[--text->size] = '\0';
    return true;
}

void assert_described(const char *kind, struct slice input, const char *expected)
{
    CLEANUP(buffer_done) struct buffer text = {0};
    describe(kind, input, &text);
    if (!strstr(text.data, expected))
        fail_msg("%s \"%.*s\"\ngave %s\nwithout %s", kind, (int)MIN(input.size, 400), input.data,
                 text.data, expected);
}

void assert_each_example(const struct example *examples, size_t count)
{
    for (const struct example *example = examples; example < examples + count; example++)
        assert_described(example->kind, (struct slice){example->input, example->size},
                         example->expected);
}
