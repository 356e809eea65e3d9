// All that the proof assumes of the compiler's built-in functions: they return, with any value.
#pragma once

#include <stdbool.h>
#include <stdint.h>

/*@ requires \valid(result);
    terminates \true;
    assigns *result; */
bool any_arithmetic(uint64_t a, uint64_t b, uint64_t *result);

/*@ terminates \true;
    assigns \nothing; */
uint64_t any_permutation(uint64_t value);

#define OF_64_BITS(result) (sizeof(char[sizeof *(result) == sizeof(uint64_t) ? 1 : -1]), (result))
#define __builtin_add_overflow(a, b, result) any_arithmetic(a, b, OF_64_BITS(result))
#define __builtin_mul_overflow(a, b, result) any_arithmetic(a, b, OF_64_BITS(result))
#define __builtin_bswap16(value) ((uint16_t)any_permutation(value))
#define __builtin_bswap32(value) ((uint32_t)any_permutation(value))
#define __builtin_bswap64(value) any_permutation(value)
