#include "fuzz/parsed_properties.h"

#include "export/parsed/parsed.h"

struct outcome {
    int status;
    struct parse_error error;
    struct buffer json;
};

static void outcome_done(struct outcome *outcome)
{
    buffer_done(&outcome->json);
}

static struct outcome parse(const char *kind, struct slice input)
{
    struct outcome outcome = {0};
    char *copy = exact_copy(input);
    outcome.status = parsed_print(parsed_kind_find(kind), (struct slice){copy, input.size},
                                  &outcome.json, &outcome.error);
    free(copy);
    return outcome;
}

static void require_outcome(const char *kind, struct slice input, const struct outcome *expected)
{
    CLEANUP(outcome_done) struct outcome actual = parse(kind, input);
    REQUIRE(actual.status == expected->status);
    if (actual.status == 0)
        REQUIRE(slice_equals(buffer_slice(&actual.json), buffer_slice(&expected->json)));
    else
        REQUIRE(actual.error.field == expected->error.field &&
                actual.error.offset == expected->error.offset);
}

void require_repeatable(const char *kind, struct slice input)
{
    CLEANUP(outcome_done) struct outcome first = parse(kind, input);
    require_outcome(kind, input, &first);
}

void require_parses_back(const char *kind, struct slice input, const struct buffer *printed,
                         bool may_convert)
{
    CLEANUP(outcome_done) struct outcome original = parse(kind, input);
    REQUIRE(original.status == 0);
    require_outcome(kind, buffer_slice(printed), &original);
    if (!may_convert)
        return;
    CLEANUP(buffer_done) struct buffer crlf = {0};
    REQUIRE(buffer_reserve(&crlf, 2 * printed->size) == 0);
    for (size_t i = 0; i < printed->size; i++) {
        if (printed->data[i] == '\n')
            crlf.data[crlf.size++] = '\r';
        crlf.data[crlf.size++] = printed->data[i];
    }
    require_outcome(kind, buffer_slice(&crlf), &original);
}

int require_proper_status(int status, const void *result, size_t size,
                          const struct parse_error *error, struct slice input)
{
    REQUIRE(status >= 0 || (is_proper_error(status, *error, input) && is_untouched(result, size)));
    return status;
}
