#include "fuzz/parsed_properties.h"
#include "parsers/smaps.h"
#include "sampler/redact/files.h"

#include <inttypes.h>

static void print_mapping(struct buffer *text, const struct smaps_mapping *mapping)
{
    PRINT(text, "%08" PRIx64 "-%08" PRIx64 " %s 00000000 00:00 0 ", mapping->start, mapping->end,
          mapping->permissions);
    PRINT_BYTES(text, mapping->path);
    PRINT(text, "\n");
    for (size_t i = 0; i < SMAPS_FIELD_COUNT; i++)
        if (mapping->usage.present & BIT(i))
            PRINT(text, "%s: %8" PRIu64 " kB\n", smaps_fields[i].key, mapping->usage.kb[i]);
    PRINT(text, "VmFlags: rd mr \n");
}

static void require_redacts(struct slice bytes)
{
    CLEANUP(buffer_done) struct buffer storage = {0};
    size_t size = bytes.size;
    REQUIRE(redact_file(FILE_SMAPS, &bytes, &storage) == 1 && bytes.size <= size + 1);
    struct smaps_mapping mapping;
    struct parse_error error;
    for (size_t offset = 0; smaps_next(bytes, &offset, &mapping, &error) > 0;)
        REQUIRE(mapping.path.size == 0 || redact_is_kernel_label(mapping.path));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = fuzz_input(data, size);
    struct smaps_mapping mapping;
    struct parse_error error;
    CLEANUP(buffer_done) struct buffer text = {0};
    uint64_t pss_kb = 0;
    require_repeatable("smaps", input);
    require_redacts(input);
    for (size_t offset = 0, before = 0;
         CHECKED(smaps_next(input, &offset, &mapping, &error), mapping, error, input) > 0;
         before = offset) {
        REQUIRE(offset > before && offset <= size);
        REQUIRE(slice_is_inside(mapping.path, input) && !slice_has(mapping.path, '\n'));
        REQUIRE(mapping.start <= mapping.end && strlen(mapping.permissions) == 4);
        pss_kb += mapping.usage.kb[SMAPS_PSS];
        print_mapping(&text, &mapping);
    }

    struct smaps_usage total;
    if (CHECKED(smaps_total(input, &total, &error), total, error, input) < 0)
        return 0;
    REQUIRE(total.kb[SMAPS_PSS] == pss_kb);
    require_parses_back("smaps", input, &text, true);
    return 0;
}
