#include "fuzz/parsed_properties.h"
#include "parsers/cgroup.h"
#include "sampler/redact/paths.h"

static size_t count_bytes(struct slice text, char byte)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == byte;
    return count;
}

// The path keeps its depth, and has only the bytes that aliases and common names are made of.
static void require_aliases(struct slice input, struct slice redacted)
{
    struct slice before;
    struct slice after;
    struct parse_error error;
    REQUIRE(cgroup_parse(redacted, &after, &error) == 0);
    if (after.size == 0)
        return;
    REQUIRE(cgroup_parse(input, &before, &error) == 0);
    REQUIRE(count_bytes(before, '/') == count_bytes(after, '/'));
    for (size_t i = 0; i < after.size; i++)
        REQUIRE(slice_has(SLICE("/._0123456789abcdefhiklmnoprstuvy"), after.data[i]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int (*const cuts[])(struct aliases *, struct slice, struct buffer *) = {
        redact_cgroup_list, redact_cgroup_path, redact_tmpfs_use, redact_kernel_log};
    struct slice input = fuzz_input(data, size);
    CLEANUP(aliases_done) struct aliases aliases = {0};
    for (size_t i = 0; i < COUNT_OF(cuts); i++) {
        CLEANUP(buffer_done) struct buffer first = {0};
        CLEANUP(buffer_done) struct buffer again = {0};
        REQUIRE(cuts[i](&aliases, input, &first) == 0 && cuts[i](&aliases, input, &again) == 0);
        REQUIRE(slice_equals(buffer_slice(&first), buffer_slice(&again)));
        REQUIRE(count_bytes(buffer_slice(&first), '\n') <= count_bytes(input, '\n') + 1);
        if (cuts[i] == redact_cgroup_list)
            require_aliases(input, buffer_slice(&first));
    }
    return 0;
}
