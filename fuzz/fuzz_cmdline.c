#include "fuzz/parsed_properties.h"
#include "parsers/cmdline.h"
#include "sampler/redact/files.h"

static void require_redacts(struct slice input)
{
    CLEANUP(buffer_done) struct buffer storage = {0};
    struct slice bytes = input;
    REQUIRE(redact_file(FILE_CMDLINE, &bytes, &storage) == 1);
    struct slice word = {bytes.data, bytes.size - (bytes.size > 0)};
    REQUIRE(slice_starts_with(input, word) && !slice_has(word, ' ') && !slice_has(word, '\0'));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = fuzz_input(data, size);
    struct slice arguments;
    struct parse_error error;
    require_repeatable("cmdline", input);
    require_redacts(input);
    if (CHECKED(cmdline_parse(input, &arguments, &error), arguments, error, input) < 0) {
        REQUIRE(!slice_has(input, '\0'));
        return 0;
    }
    REQUIRE(slice_starts_with(input, arguments) && !slice_ends_with(arguments, SLICE("\0")));

    CLEANUP(buffer_done) struct buffer text = {0};
    for (struct slice rest = arguments, argument; cmdline_next(&rest, &argument);) {
        REQUIRE(slice_is_inside(argument, input) && !slice_has(argument, '\0'));
        PRINT_BYTES(&text, argument);
        PRINT_BYTES(&text, SLICE("\0"));
    }
    REQUIRE(text.size == arguments.size + (arguments.size > 0));
    require_parses_back("cmdline", input, &text, false);
    return 0;
}
