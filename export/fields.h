// What the JSON exports write alike.
#pragma once

#include "export/json.h"
#include "parsers/smaps.h"

#include <inttypes.h>
#include <stdio.h>

static inline void open_line(struct json *json, const char *type, uint64_t ts_ns)
{
    json_object_open(json, NULL);
    json_string(json, "type", type);
    json_uint(json, "ts_ns", ts_ns);
}

MUST_CHECK static inline int close_line(struct json *json)
{
    json_object_close(json);
    return json_end_line(json);
}

// As text, since addresses do not fit a JSON reader's doubles.
static inline void put_range(struct json *json, const char *key,
                             const struct smaps_mapping *mapping)
{
    char range[40];
    snprintf(range, sizeof range, "%" PRIx64 "-%" PRIx64, mapping->start, mapping->end);
    json_string(json, key, range);
}
