// What is cut from the manifest, and from files that can be judged alone.
#pragma once

#include "base/buffer.h"
#include "frame/frame.h"

// Gives 1 with `*bytes` fit to store, perhaps now in `storage`; 0 if the file is to be left out.
MUST_CHECK int redact_file(enum file_kind kind, struct slice *bytes, struct buffer *storage);

bool redact_is_kernel_label(struct slice path);
void redact_manifest(struct manifest *manifest);
