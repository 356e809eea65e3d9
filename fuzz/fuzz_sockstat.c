#include "fuzz/parsed_properties.h"
#include "parsers/sockstat.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = fuzz_input(data, size);
    uint64_t pages;
    uint64_t again;
    struct parse_error error;
    if (CHECKED(sockstat_parse(input, &pages, &error), pages, error, input) < 0)
        return 0;
    // Neither another protocol's line nor a line that was cut changes the figure.
    CLEANUP(buffer_done) struct buffer text = {0};
    size_t whole = (size_t)((const char *)memrchr(input.data, '\n', size) - input.data) + 1;
    PRINT_BYTES(&text, ((struct slice){input.data, whole}));
    PRINT(&text, "FRAG: inuse 1 memory 9\nUDP: inuse 1 mem 7");
    REQUIRE(sockstat_parse(buffer_slice(&text), &again, &error) == 0 && again == pages);
    return 0;
}
