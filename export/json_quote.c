#include "export/json_quote.h"

#include <jansson.h>

static int append(const char *data, size_t size, void *buffer)
{
    return buffer_append(buffer, (struct slice){data, size}) < 0 ? -1 : 0;
}

int json_quote(struct buffer *buffer, struct slice text)
{
    json_t *string = json_stringn_nocheck(text.size ? text.data : "", text.size);
    int result = string ? json_dump_callback(string, append, buffer, JSON_ENCODE_ANY) : -1;
    json_decref(string);
    return result < 0 ? -ENOMEM : 0;
}
