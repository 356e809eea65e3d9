// Integers at known offsets. This is the inner loop of page decoding, so it is inline.
#pragma once

#include "base/slice.h"

/*@ predicate valid_width(integer width) = width == 1 || width == 2 || width == 4 || width == 8; */

/*@ assigns \nothing;
    ensures \result != 0 <==> valid_width(width); */
static inline bool integer_width_is_valid(size_t width)
{
    return width == 1 || width == 2 || width == 4 || width == 8;
}

// False unless all of it is inside `bytes`. The width is a valid one.
/*@ requires readable(bytes) && valid_width(width);
    assigns *out;
    ensures \result != 0 <==> offset + width <= bytes.size; */
static inline bool integer_at(struct slice bytes, size_t offset, size_t width, bool big_endian,
                              uint64_t *out)
{
    if (offset > bytes.size || width > bytes.size - offset)
        return false;
    const char *at = bytes.data + offset;
    bool swap = big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    if (width == 4) {
        uint32_t value;
        memcpy(&value, at, sizeof value);
        *out = swap ? __builtin_bswap32(value) : value;
    } else if (width == 8) {
        uint64_t value;
        memcpy(&value, at, sizeof value);
        *out = swap ? __builtin_bswap64(value) : value;
    } else if (width == 2) {
        uint16_t value;
        memcpy(&value, at, sizeof value);
        *out = swap ? __builtin_bswap16(value) : value;
    } else {
        *out = (unsigned char)*at;
    }
    return true;
}

/*@ requires valid_width(width);
    assigns \nothing; */
static inline uint64_t integer_sign_extend(uint64_t value, size_t width)
{
    uint64_t sign = 1ULL << (8 * width - 1);
    return (value ^ sign) - sign;
}
