// What a parser makes of a file that is a few whole numbers. Its header names the fields.
#pragma once

#include <stdint.h>

#define NUMBER_FIELDS_MOST 16
#define NUMBER_KEY_BYTES 32

struct number_fields {
    uint32_t present; // a bit for each field
    uint64_t values[NUMBER_FIELDS_MOST];
};
