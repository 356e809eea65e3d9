#include "frame/boot.h"

#include <string.h>
#include <xxhash.h>

// The release decides where the boot's id could not be read.
uint64_t manifest_boot_key(const struct manifest *manifest)
{
    return XXH3_64bits_withSeed(
        manifest->boot_id, strlen(manifest->boot_id),
        XXH3_64bits(manifest->kernel_release, strlen(manifest->kernel_release)));
}

bool manifest_is_same_boot(const struct manifest *a, const struct manifest *b)
{
    return manifest_boot_key(a) == manifest_boot_key(b);
}
