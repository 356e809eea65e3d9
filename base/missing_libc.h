// Functions of glibc and musl that macOS and some BSDs lack. Where one is missing, meson
// includes this before every source, with LACKS_ and its name defined.
#pragma once

#include <stdbool.h>
#include <string.h>

static inline void *own_memrchr(const void *data, int byte, size_t size)
{
    const unsigned char *bytes = data;
    while (size-- > 0)
        if (bytes[size] == (unsigned char)byte)
            return (void *)(bytes + size);
    return NULL;
}

static inline int own_strverscmp(const char *left, const char *right)
{
    static const char digits[] = "0123456789";
    size_t at = 0;
    size_t number = 0; // where the digits that reach to `at` begin
    for (; left[at] && left[at] == right[at]; at++)
        if (!strchr(digits, left[at]))
            number = at + 1;
    size_t left_digits = strspn(left + at, digits);
    size_t right_digits = strspn(right + at, digits);

    // A leading zero makes a fraction, and of two that begin with only zeros the longer is less.
    bool is_whole =
        left[number] >= '1' && left[number] <= '9' && right[number] >= '1' && right[number] <= '9';
    bool follows_zeros = number < at && strspn(left + number, "0") >= at - number;
    if (is_whole && left_digits != right_digits)
        return left_digits < right_digits ? -1 : 1;
    if (follows_zeros && (left_digits == 0) != (right_digits == 0))
        return left_digits > 0 ? -1 : 1;
    return (unsigned char)left[at] - (unsigned char)right[at];
}

#ifdef LACKS_FDATASYNC
#define fdatasync fsync
#endif
#ifdef LACKS_MEMRCHR
#define memrchr own_memrchr
#endif
#ifdef LACKS_STRVERSCMP
#define strverscmp own_strverscmp
#endif
