// Gathers small writes, and passes them on in large ones, as zstd or as they are.
#pragma once

#include "base/output.h"

struct compressor;

// NULL when out of memory.
struct compressor *compressor_new(struct output output, bool compress);
void compressor_free(struct compressor *compressor);

// Touches the window now, which would otherwise become resident bit by bit. Writes nothing. Only
// before the first flush.
MUST_CHECK int compressor_warm_up(struct compressor *compressor);

MUST_CHECK int compressor_write(struct compressor *compressor, struct slice bytes);

// After either, the output holds all that was written. The second also closes the zstd frame.
MUST_CHECK int compressor_flush(struct compressor *compressor);
MUST_CHECK int compressor_end_frame(struct compressor *compressor);

// Whether what has come since the last flush is too much for the window, which could be wider.
bool compressor_is_cramped(const struct compressor *compressor);
// For good, at the cost of some memory. It ends the zstd frame.
MUST_CHECK int compressor_widen(struct compressor *compressor);
