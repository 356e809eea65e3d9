// A frame's times count from its boot, so they compare only within one.
#pragma once

#include "frame/manifest.h"

bool manifest_is_same_boot(const struct manifest *a, const struct manifest *b);

// The same for those of one boot, and only for those.
uint64_t manifest_boot_key(const struct manifest *manifest);
