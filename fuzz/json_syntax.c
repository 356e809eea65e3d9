#include "fuzz/json_syntax.h"

#include "fuzz/harness.h"

#include <jansson.h>

// Jansson also checks that strings are UTF-8. Its own integers end at 2^63, and its keys hold no
// NUL.
void require_json(struct slice text)
{
    json_error_t error;
    json_t *value =
        json_loadb(text.data, text.size, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &error);
    REQUIRE(value || json_error_code(&error) == json_error_null_byte_in_key);
    json_decref(value);
}
