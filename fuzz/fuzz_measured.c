#include "fuzz/parsed_properties.h"
#include "parsers/measured.h"

#include <inttypes.h>

static void check_tmpfs(struct slice input)
{
    struct tmpfs_use use;
    struct parse_error error;
    for (size_t offset = 0, before = 0;
         CHECKED(tmpfs_use_next(input, &offset, &use, &error), use, error, input) > 0;
         before = offset) {
        REQUIRE(offset > before && use.used_bytes >= 0 && use.size_bytes >= 0);
        REQUIRE(slice_is_inside(use.path, input) && slice_starts_with(use.path, SLICE("/")));
    }
}

static void check_open_file(struct slice input)
{
    struct open_file file;
    struct open_file again;
    struct parse_error error;
    if (CHECKED(open_file_parse(input, &file, &error), file, error, input) < 0)
        return;
    CLEANUP(buffer_done) struct buffer text = {0};
    PRINT(&text, "%s %" PRId64 " %" PRIu64 " %" PRIu64 " more\n", open_file_words[file.kind],
          file.allocated_bytes, file.device, file.inode);
    REQUIRE(open_file_parse(buffer_slice(&text), &again, &error) == 0);
    REQUIRE(again.kind == file.kind && again.allocated_bytes == file.allocated_bytes &&
            again.device == file.device && again.inode == file.inode);
}

static void check_outcome(struct slice input)
{
    struct wait_outcome outcome;
    struct parse_error error;
    if (CHECKED(wait_outcome_parse(input, &outcome, &error), outcome, error, input) < 0)
        return;
    for (enum outcome_field field = 0; field < OUTCOME_FIELD_COUNT; field++)
        REQUIRE(outcome.values[field] >= 0 && outcome.values[field] <= outcome_keys[field].most);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = fuzz_input(data, size);
    check_tmpfs(input);
    check_open_file(input);
    check_outcome(input);
    return 0;
}
