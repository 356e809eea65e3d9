#include "export/json.h"

#include "base/text.h"
#include "parsers/cmdline.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <yajl/yajl_gen.h>

#define FLUSH_BYTES (64 * KIB)

struct json {
    yajl_gen generator;
    struct output output;
    struct buffer pending;
    struct buffer text;
    int error;
    // yajl does not check its own allocations, so it gets them from here.
    size_t pool_used;
    max_align_t pool[4096 / sizeof(max_align_t)];
};

static void *pool_take(void *context, size_t size)
{
    struct json *json = context;
    size_t at = json->pool_used;
    json->pool_used += size / sizeof json->pool[0] + 1;
    return json->pool_used <= COUNT_OF(json->pool) ? &json->pool[at] : NULL;
}

// Only yajl's own output buffer grows, and the print callback replaces that.
static void *pool_resize(void *context, void *memory, size_t size)
{
    return memory ? NULL : pool_take(context, size);
}

static void pool_release(void *context, void *memory)
{
    (void)context;
    (void)memory;
}

static void keep_error(struct json *json, int result)
{
    if (json->error == 0)
        json->error = result;
}

static void check(struct json *json, yajl_gen_status status)
{
    keep_error(json, status == yajl_gen_status_ok ? 0 : -EINVAL);
}

static void flush(struct json *json)
{
    if (json->error == 0)
        json->error = output_write(json->output, buffer_slice(&json->pending));
    json->pending.size = 0;
}

static void print(void *context, const char *data, size_t size)
{
    struct json *json = context;
    keep_error(json, buffer_append(&json->pending, (struct slice){data, size}));
    if (json->pending.size >= FLUSH_BYTES)
        flush(json);
}

struct json *json_new(struct output output)
{
    struct json *json = calloc(1, sizeof *json);
    if (!json)
        return NULL;
    json->output = output;
    json->generator =
        yajl_gen_alloc(&(yajl_alloc_funcs){pool_take, pool_resize, pool_release, json});
    yajl_gen_config(json->generator, yajl_gen_print_callback, print, json);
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

static void put_string(struct json *json, struct slice text)
{
    const char *data = text.size ? text.data : "";
    check(json, yajl_gen_string(json->generator, (const unsigned char *)data, text.size));
}

static void put_key(struct json *json, const char *key)
{
    if (key)
        put_string(json, slice_of(key));
}

static void put_number(struct json *json, const char *key, const char *digits)
{
    put_key(json, key);
    check(json, yajl_gen_number(json->generator, digits, strlen(digits)));
}

void json_object_open(struct json *json, const char *key)
{
    put_key(json, key);
    check(json, yajl_gen_map_open(json->generator));
}

void json_object_close(struct json *json)
{
    check(json, yajl_gen_map_close(json->generator));
}

void json_array_open(struct json *json, const char *key)
{
    put_key(json, key);
    check(json, yajl_gen_array_open(json->generator));
}

void json_array_close(struct json *json)
{
    check(json, yajl_gen_array_close(json->generator));
}

void json_key(struct json *json, struct slice bytes)
{
    json->text.size = 0;
    keep_error(json, text_append(&json->text, bytes));
    put_string(json, buffer_slice(&json->text));
}

void json_text(struct json *json, const char *key, struct slice bytes)
{
    put_key(json, key);
    json_key(json, bytes);
}

void json_string(struct json *json, const char *key, const char *string)
{
    json_text(json, key, slice_of(string));
}

void json_int(struct json *json, const char *key, int64_t value)
{
    put_key(json, key);
    check(json, yajl_gen_integer(json->generator, value));
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    put_number(json, key, digits);
}

void json_decimal(struct json *json, const char *key, double value)
{
    char digits[320];
    if (!isfinite(value)) {
        json_null(json, key);
        return;
    }
    snprintf(digits, sizeof digits, "%.3f", value);
    put_number(json, key, digits);
}

void json_bool(struct json *json, const char *key, bool value)
{
    put_key(json, key);
    check(json, yajl_gen_bool(json->generator, value));
}

void json_null(struct json *json, const char *key)
{
    put_key(json, key);
    check(json, yajl_gen_null(json->generator));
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
    yajl_gen_reset(json->generator, "\n");
    flush(json);
    return json->error;
}
