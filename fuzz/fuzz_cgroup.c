#include "fuzz/parsed_properties.h"
#include "parsers/cgroup.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = fuzz_input(data, size);
    struct slice path;
    struct parse_error error;
    require_repeatable("cgroup", input);
    REQUIRE(!cgroup_is_under(input, SLICE("/a/b")) || cgroup_is_under(input, SLICE("/a/")));
    if (CHECKED(cgroup_parse(input, &path, &error), path, error, input) < 0 || path.size == 0)
        return 0;
    REQUIRE(slice_is_inside(path, input) && path.data[0] == '/' && !slice_has(path, '\n'));
    REQUIRE(cgroup_is_under(input, path) && cgroup_is_under(input, SLICE("/")));

    if (slice_ends_with(path, SLICE("\r")) || slice_ends_with(path, SLICE(" (deleted)")))
        return 0; // it would not be read as part of the path
    CLEANUP(buffer_done) struct buffer text = {0};
    PRINT(&text, "1:cpu:/elsewhere\n0::");
    PRINT_BYTES(&text, path);
    PRINT(&text, "\n");
    require_parses_back("cgroup", input, &text, true);
    return 0;
}
