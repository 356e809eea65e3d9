#include "fuzz/parsed_properties.h"
#include "parsers/status.h"

#include <inttypes.h>

static void print_name(struct buffer *text, struct slice escaped)
{
    char *name = exact_copy(escaped);
    size_t size = status_unescape_name(escaped, name, escaped.size);
    REQUIRE(size <= escaped.size && 2 * size >= escaped.size);
    PRINT(text, "Name:\t");
    for (size_t i = 0; i < size; i++)
        PRINT_BYTES(text, name[i] == '\n'   ? SLICE("\\n")
                          : name[i] == '\\' ? SLICE("\\\\")
                                            : ((struct slice){&name[i], 1}));
    PRINT(text, "\n");
    free(name);
}

static void print_status(struct buffer *text, const struct proc_status *status)
{
    if (status->has_name)
        print_name(text, status->escaped_name);
    if (status->state)
        PRINT(text, "State:\t%c (any)\n", status->state);
    for (unsigned i = 0; i < STATUS_FIELD_COUNT; i++)
        if (status->present & BIT(i))
            PRINT(text, "%s:\t%8" PRIu64 "%s\n", status_field_key(i), status->values[i],
                  slice_ends_with(slice_of(status_field_name(i)), SLICE("_kb")) ? " kB" : "");
    PRINT(text, "NSpid:");
    for (size_t i = 0; i < status->nspid_count; i++)
        PRINT(text, "\t%" PRId32, status->nspid[i]);
    PRINT(text, "\n");
}

// What follows the bytes that were read changes nothing.
static void require_same_with_other_end(struct slice input, const struct proc_status *status)
{
    CLEANUP(buffer_done) struct buffer other = {0};
    CLEANUP(buffer_done) struct buffer before = {0};
    CLEANUP(buffer_done) struct buffer after = {0};
    PRINT_BYTES(&other, ((struct slice){input.data, status->read_bytes}));
    PRINT(&other, "State:\tZ\nKthread:\t1\nVmRSS:\tcut");
    struct proc_status again;
    struct parse_error error;
    REQUIRE(status_parse(buffer_slice(&other), &again, &error) == 0);
    print_status(&before, status);
    print_status(&after, &again);
    REQUIRE(slice_equals(buffer_slice(&before), buffer_slice(&after)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = fuzz_input(data, size);
    struct proc_status status;
    struct parse_error error;
    require_repeatable("status", input);
    if (CHECKED(status_parse(input, &status, &error), status, error, input) < 0)
        return 0;
    REQUIRE(slice_is_inside(status.escaped_name, input));
    REQUIRE(status.nspid_count <= LIMIT_NAMESPACE_LEVELS);
    REQUIRE(status.values[STATUS_UID] <= UINT32_MAX && status.values[STATUS_PPID] <= INT32_MAX);
    REQUIRE(status.read_bytes < input.size);
    if (status.read_bytes > 0)
        require_same_with_other_end(input, &status);

    // Only the State line tells a name's last carriage return from a line end.
    if (!status.state && slice_has(status.escaped_name, '\r'))
        return 0;
    CLEANUP(buffer_done) struct buffer text = {0};
    print_status(&text, &status);
    require_parses_back("status", input, &text, true);
    return 0;
}
