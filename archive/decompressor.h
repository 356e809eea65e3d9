// A source's bytes in blocks, decompressed if they start as zstd or gzip. libarchive's own filters
// drop good bytes that come just before a cut or damage, and do not check gzip's CRC.
#pragma once

#include "archive/source.h"
#include "base/macros.h"

#define ZSTD_MAGIC_BYTES "\x28\xb5\x2f\xfd"

struct decompressor;

struct decompressor *decompressor_new(struct source source); // NULL when out of memory
void decompressor_free(struct decompressor *decompressor);

// The block is valid until the next call, and empty at the end. Gives the source's error, -EBADMSG
// for damage, or -E2BIG for a window past the limit.
MUST_CHECK int decompressor_next(struct decompressor *decompressor, struct slice *block);

// At the end: whether it came in the middle of a zstd frame or a gzip member.
bool decompressor_was_cut(const struct decompressor *decompressor);

// After -EBADMSG: the name of the compression.
const char *decompressor_format(const struct decompressor *decompressor);
