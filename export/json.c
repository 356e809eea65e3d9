#include "export/json.h"

#include "base/text.h"
#include "export/json_quote.h"
#include "parsers/cmdline.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FLUSH_BYTES (64 * KIB)

struct json {
    struct output output;
    struct buffer pending;
    struct buffer text;
    char separator; // what must come before the next key or value; 0 if nothing
    int error;
};

static void keep_error(struct json *json, int result)
{
    if (json->error == 0)
        json->error = result;
}

static void flush(struct json *json)
{
    if (json->error == 0)
        json->error = output_write(json->output, buffer_slice(&json->pending));
    json->pending.size = 0;
}

// Writes the separator that is due, and gives room for `size` more bytes. NULL on failure.
static char *begin_token(struct json *json, size_t size)
{
    struct buffer *pending = &json->pending;
    if (pending->size >= FLUSH_BYTES)
        flush(json);
    if (pending->capacity - pending->size <= size)
        keep_error(json, buffer_reserve(pending, size + 1));
    if (json->error < 0)
        return NULL;
    if (json->separator)
        pending->data[pending->size++] = json->separator;
    json->separator = ',';
    return pending->data + pending->size;
}

static void put_token(struct json *json, struct slice token)
{
    char *room = begin_token(json, token.size);
    if (room) {
        memcpy(room, token.data, token.size);
        json->pending.size += token.size;
    }
}

struct json *json_new(struct output output)
{
    struct json *json = calloc(1, sizeof *json);
    if (json)
        json->output = output;
    return json;
}

void json_free(struct json *json)
{
    if (!json)
        return;
    buffer_done(&json->pending);
    buffer_done(&json->text);
    free(json);
}

void json_free_at(struct json **json)
{
    json_free(*json);
}

// Nearly every string is plain ASCII, which needs no library.
static void put_string(struct json *json, struct slice bytes)
{
    char *room = begin_token(json, bytes.size + 2);
    if (!room)
        return;
    bool is_plain = true;
    for (size_t i = 0; i < bytes.size; i++) {
        unsigned char byte = (unsigned char)bytes.data[i];
        is_plain &= byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        room[i + 1] = (char)byte;
    }
    if (is_plain) {
        room[0] = room[bytes.size + 1] = '"';
        json->pending.size += bytes.size + 2;
        return;
    }
    json->text.size = 0;
    keep_error(json, text_append(&json->text, bytes));
    keep_error(json, json_quote(&json->pending, buffer_slice(&json->text)));
}

void json_key(struct json *json, struct slice bytes)
{
    put_string(json, bytes);
    json->separator = ':';
}

static void put_key(struct json *json, const char *key)
{
    if (key)
        json_key(json, slice_of(key));
}

static void put_member(struct json *json, const char *key, struct slice token)
{
    put_key(json, key);
    put_token(json, token);
}

static void put_closing(struct json *json, struct slice token)
{
    json->separator = 0;
    put_token(json, token);
}

void json_object_open(struct json *json, const char *key)
{
    put_member(json, key, SLICE("{"));
    json->separator = 0;
}

void json_object_close(struct json *json)
{
    put_closing(json, SLICE("}"));
}

void json_array_open(struct json *json, const char *key)
{
    put_member(json, key, SLICE("["));
    json->separator = 0;
}

void json_array_close(struct json *json)
{
    put_closing(json, SLICE("]"));
}

void json_text(struct json *json, const char *key, struct slice bytes)
{
    put_key(json, key);
    put_string(json, bytes);
}

void json_string(struct json *json, const char *key, const char *string)
{
    json_text(json, key, slice_of(string));
}

void json_int(struct json *json, const char *key, int64_t value)
{
    char digits[24];
    put_member(json, key,
               (struct slice){digits, (size_t)snprintf(digits, sizeof digits, "%" PRId64, value)});
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
    char digits[24];
    put_member(json, key,
               (struct slice){digits, (size_t)snprintf(digits, sizeof digits, "%" PRIu64, value)});
}

void json_decimal(struct json *json, const char *key, double value)
{
    char digits[320];
    snprintf(digits, sizeof digits, "%.3f", value);
    put_member(json, key, isfinite(value) ? slice_of(digits) : SLICE("null"));
}

void json_bool(struct json *json, const char *key, bool value)
{
    put_member(json, key, value ? SLICE("true") : SLICE("false"));
}

void json_null(struct json *json, const char *key)
{
    put_member(json, key, SLICE("null"));
}

void json_arguments(struct json *json, const char *key, struct slice arguments)
{
    json_array_open(json, key);
    for (struct slice argument; cmdline_next(&arguments, &argument);)
        json_text(json, NULL, argument);
    json_array_close(json);
}

int json_error(const struct json *json)
{
    return json->error;
}

int json_end_line(struct json *json)
{
    put_closing(json, SLICE("\n"));
    json->separator = 0;
    flush(json);
    return json->error;
}
