// Values on their way between the caller's types and ours. The caller's structs may be of an older
// or a newer version than the library's, and start with their size.
//
// A public struct ends in a member of its own widest alignment. It then has no padding at its end,
// in which a later member could hide without changing its size.
#pragma once

#include "base/macros.h"
#include "base/slice.h"
#include "parsers/parse_error.h"

#include <proctape/proctape.h>

// Fills in as much of `theirs` as it has room for, except its size, and zeroes what is left over.
MUST_CHECK int boundary_give(void *theirs, const void *ours, size_t our_size);

// The reverse. -E2BIG if `theirs` sets a member that `ours` does not have.
MUST_CHECK int boundary_take(const void *theirs, void *ours, size_t our_size);

// Describes malformed input, unless `error` is NULL. Returns -EBADMSG, or -EINVAL for a bad size.
int boundary_refuse(struct parse_error cause, struct proctape_parse_error *error);

static inline struct slice boundary_slice(struct proctape_bytes bytes)
{
    return (struct slice){bytes.size ? bytes.data : "", bytes.size};
}

static inline struct proctape_bytes boundary_bytes(struct slice slice)
{
    return (struct proctape_bytes){slice.size ? slice.data : "", slice.size};
}

static inline struct proctape_optional boundary_optional(bool present, uint64_t value)
{
    return (struct proctape_optional){present, present ? value : 0};
}
