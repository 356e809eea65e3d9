#include "fuzz/parsed_properties.h"
#include "parsers/mountinfo.h"

static void check_path(struct slice escaped, struct slice input)
{
    REQUIRE(slice_is_inside(escaped, input) && !slice_has(escaped, ' ') &&
            !slice_has(escaped, '\n'));
    char *path = exact_copy(escaped);
    struct slice plain = {path, mount_path_unescape(escaped, path)};
    REQUIRE(slice_has(escaped, '\\') ? plain.size <= escaped.size : slice_equals(plain, escaped));
    REQUIRE(slice_has(plain, '\0') == slice_has(escaped, '\0'));
    free(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = fuzz_input(data, size);
    struct mount_line mount;
    struct parse_error error;
    for (size_t offset = 0, before = 0;
         CHECKED(mountinfo_next(input, &offset, &mount, &error), mount, error, input) > 0;
         before = offset) {
        REQUIRE(offset > before && offset <= size);
        check_path(mount.root, input);
        check_path(mount.point, input);
        REQUIRE(slice_is_inside(mount.type, input) && slice_is_inside(mount.options, input));
        REQUIRE(mount_has_option(&mount, mount.options) != slice_has(mount.options, ','));
    }
    return 0;
}
