// A frame's times count from its boot, so they compare only within one.
#pragma once

#include "frame/manifest.h"

bool manifest_is_same_boot(const struct manifest *a, const struct manifest *b);

// Any order that brings those of one boot together.
int manifest_compare_boots(const struct manifest *a, const struct manifest *b);
