// All that the proof assumes of the C library. Frama-C's own header does not say that memchr's
// result lies inside the bytes searched, and has no contract for memrchr.
#pragma once

#include <stddef.h>

/*@ predicate null_or_inside(char *found, char *bytes, integer size) =
        found == \null || \exists integer i; 0 <= i < size && found == bytes + i; */

/*@ requires \valid_read((char *)bytes + (0 .. size - 1));
    terminates \true;
    assigns \nothing;
    ensures null_or_inside((char *)\result, (char *)bytes, size); */
void *memchr(const void *bytes, int byte, size_t size);

/*@ requires \valid_read((char *)bytes + (0 .. size - 1));
    terminates \true;
    assigns \nothing;
    ensures null_or_inside((char *)\result, (char *)bytes, size); */
void *memrchr(const void *bytes, int byte, size_t size);

/*@ requires \valid_read((char *)a + (0 .. size - 1)) && \valid_read((char *)b + (0 .. size - 1));
    terminates \true;
    assigns \nothing; */
int memcmp(const void *a, const void *b, size_t size);

/*@ requires \exists integer n; 0 <= n && text[n] == 0 && \valid_read(text + (0 .. n));
    terminates \true;
    assigns \nothing;
    ensures \valid_read(text + (0 .. \result)); */
size_t strlen(const char *text);

/*@ requires \valid_read(text + (0 .. most - 1));
    terminates \true;
    assigns \nothing;
    ensures \result <= most; */
size_t strnlen(const char *text, size_t most);

/*@ requires \valid_read(bytes + (0 .. size - 1));
    terminates \true;
    assigns \nothing; */
unsigned long long any_integer_from(const char *bytes, size_t size);

// WP cannot follow bytes into another type. Filling one whole integer is the only use allowed.
#define memcpy(to, from, size)                                                                     \
    (*(to) = (__typeof__(*(to)))any_integer_from(                                                  \
         from, sizeof(char[(size) == sizeof *(to) ? (long)(size) : -1])))
