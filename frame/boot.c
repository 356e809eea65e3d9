#include "frame/boot.h"

#include <string.h>

int manifest_compare_boots(const struct manifest *a, const struct manifest *b)
{
    // The release decides where the boot's id could not be read.
    int order = strcmp(a->boot_id, b->boot_id);
    return order ? order : strcmp(a->kernel_release, b->kernel_release);
}

bool manifest_is_same_boot(const struct manifest *a, const struct manifest *b)
{
    return manifest_compare_boots(a, b) == 0;
}
