#include "fuzz/parsed_properties.h"
#include "parsers/fdinfo.h"
#include "sampler/redact/files.h"

#include <inttypes.h>

static void print_fdinfo(struct buffer *text, const struct proc_fdinfo *info)
{
    bool is_drm = info->kind == FDINFO_DRM;
    PRINT(text, "flags:\t0\n");
    if (info->has_id)
        PRINT(text, "%s:\t%" PRIu64 "\n", is_drm ? "drm-client-id" : "ino", info->id);
    if (info->has_total)
        PRINT(text, "%s:\t%" PRIu64 "\n", is_drm ? "drm-total-vram" : "size", info->total_bytes);
    if (info->has_resident)
        PRINT(text, "drm-resident-vram:\t%" PRIu64 "\n", info->resident_bytes);
    if (info->kind == FDINFO_OTHER)
        return;
    PRINT(text, "%s:\t", is_drm ? "drm-driver" : "exp_name");
    PRINT_BYTES(text, info->device);
    PRINT(text, "\n");
}

static void require_redacts(struct slice bytes)
{
    CLEANUP(buffer_done) struct buffer storage = {0};
    REQUIRE(redact_file(FILE_FDINFO, &bytes, &storage) == 1);
    REQUIRE(!slice_starts_with(bytes, SLICE("name:")));
    REQUIRE(bytes.size == 0 || !memmem(bytes.data, bytes.size, "\nname:", strlen("\nname:")));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = fuzz_input(data, size);
    struct proc_fdinfo info;
    struct parse_error error;
    require_repeatable("fdinfo", input);
    require_redacts(input);
    if (CHECKED(fdinfo_parse(input, &info, &error), info, error, input) < 0)
        return 0;
    REQUIRE(slice_is_inside(info.device, input));

    if (slice_ends_with(info.device, SLICE("\r")))
        return 0; // it would be read as part of the line end
    CLEANUP(buffer_done) struct buffer text = {0};
    print_fdinfo(&text, &info);
    require_parses_back("fdinfo", input, &text, true);
    return 0;
}
