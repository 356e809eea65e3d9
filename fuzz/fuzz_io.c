#include "fuzz/parsed_properties.h"
#include "parsers/io.h"

#include <inttypes.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = fuzz_input(data, size);
    struct number_fields io;
    struct parse_error error;
    require_repeatable("io", input);
    if (CHECKED(io_parse(input, &io, &error), io, error, input) < 0)
        return 0;
    CLEANUP(buffer_done) struct buffer text = {0};
    for (size_t i = 0; i < IO_FIELD_COUNT; i++)
        if (io.present & BIT(i))
            PRINT(&text, "%s: %" PRIu64 "\n", io_keys[i], io.values[i]);
    require_parses_back("io", input, &text, true);
    return 0;
}
