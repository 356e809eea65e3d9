#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Borrowed bytes with no terminator. A slice that a parser returns points into its input.
struct slice {
    const char *data;
    size_t size;
};

// The comments that start with @ are contracts, which ./dev prove checks; see docs/proof.md.
/*@ predicate readable(struct slice s) = \valid_read(s.data + (0 .. s.size - 1));

    predicate terminated(char *text) =
        \exists integer n; 0 <= n && text[n] == 0 && \valid_read(text + (0 .. n)); */

#define SLICE(literal) ((struct slice){(literal), sizeof(literal) - 1})

// The text in an array of char, up to a NUL or the array's end.
#define SLICE_IN(array) ((struct slice){(array), strnlen((array), sizeof(array))})

/*@ requires terminated(text);
    assigns \nothing;
    ensures readable(\result); */
static inline struct slice slice_of(const char *text)
{
    return (struct slice){text, strlen(text)};
}

/*@ requires readable(a) && readable(b);
    assigns \nothing; */
static inline bool slice_equals(struct slice a, struct slice b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/*@ requires readable(text) && readable(prefix);
    assigns \nothing;
    ensures \result ==> prefix.size <= text.size; */
static inline bool slice_starts_with(struct slice text, struct slice prefix)
{
    return text.size >= prefix.size && slice_equals((struct slice){text.data, prefix.size}, prefix);
}

/*@ requires readable(text) && readable(suffix);
    assigns \nothing;
    ensures \result ==> suffix.size <= text.size; */
static inline bool slice_ends_with(struct slice text, struct slice suffix)
{
    return text.size >= suffix.size &&
           (suffix.size == 0 ||
            memcmp(text.data + (text.size - suffix.size), suffix.data, suffix.size) == 0);
}

// Byte order, as memcmp.
/*@ requires readable(a) && readable(b);
    assigns \nothing; */
static inline int slice_compare(struct slice a, struct slice b)
{
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}
