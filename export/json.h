// A streaming JSON writer. Strings are any bytes, made text by the rule in base/text.h.
// The first error sticks and json_end_line returns it, so the other calls need no check.
#pragma once

#include "base/output.h"

// Jansson, which is linked with this, has functions of these names.
#define json_string json_write_string
#define json_null json_write_null

struct json;

struct json *json_new(struct output output); // NULL when out of memory
void json_free(struct json *json);
void json_free_at(struct json **json); // for CLEANUP

// `key` is NULL for an element of an array and for the outermost value.
void json_object_open(struct json *json, const char *key);
void json_object_close(struct json *json);
void json_array_open(struct json *json, const char *key);
void json_array_close(struct json *json);
void json_text(struct json *json, const char *key, struct slice bytes);
void json_string(struct json *json, const char *key, const char *string);
void json_int(struct json *json, const char *key, int64_t value);
void json_uint(struct json *json, const char *key, uint64_t value);
void json_decimal(struct json *json, const char *key, double value); // to three places
void json_bool(struct json *json, const char *key, bool value);
void json_null(struct json *json, const char *key);

// A key that is a stranger's text. The next value is given a NULL key.
void json_key(struct json *json, struct slice bytes);

// An array of what cmdline_parse gave.
void json_arguments(struct json *json, const char *key, struct slice arguments);

// The first error so far, for a writer that is far from its last line.
MUST_CHECK int json_error(const struct json *json);

// Ends a whole value with a newline and writes it out. Another value may follow.
MUST_CHECK int json_end_line(struct json *json);
