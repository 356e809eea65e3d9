#include "snapshot/format/fields.h"

#include "parsers/cursor.h"

#include <inttypes.h>
#include <xxhash.h>

#define SEAL_KEY "checksum"
#define ESCAPE_BYTES 4

static int print_text(const char *key, const char *value, struct buffer *text)
{
    if (!*value)
        return 0;
    int result = buffer_printf(text, "%s ", key);
    for (; *value && result == 0; value++) {
        unsigned char byte = (unsigned char)*value;
        bool plain = byte >= ' ' && byte <= '~' && byte != '\\';
        result = buffer_printf(text, plain ? "%c" : "\\x%02x", byte);
    }
    return result < 0 ? result : buffer_append(text, SLICE("\n"));
}

static int print_field(const struct field *field, const void *value, struct buffer *text)
{
    switch (field->type) {
    case FIELD_NUMBER:
        return buffer_printf(text, "%s %" PRIu64 "\n", field->key, *(const uint64_t *)value);
    case FIELD_SIGNED:
        return buffer_printf(text, "%s %" PRId64 "\n", field->key, *(const int64_t *)value);
    case FIELD_CHECKSUM:
        return buffer_printf(text, "%s %016" PRIx64 "\n", field->key, *(const uint64_t *)value);
    case FIELD_FLAG:
        return buffer_printf(text, "%s %d\n", field->key, *(const bool *)value);
    default:
        return print_text(field->key, value, text);
    }
}

int fields_print(const struct field *fields, const void *object, struct buffer *text)
{
    int result = 0;
    for (; fields->key && result == 0; fields++)
        result = print_field(fields, (const char *)object + fields->offset, text);
    return result;
}

bool fields_parse_number(struct slice digits, unsigned base, uint64_t *number)
{
    struct cursor rest = cursor_of(digits);
    uint64_t value;
    if (!(base == 16 ? cursor_hex(&rest, &value) : cursor_unsigned(&rest, UINT64_MAX, &value)) ||
        !cursor_at_end(&rest))
        return false;
    *number = value;
    return true;
}

static bool take_text(struct slice value, char *text, uint64_t capacity)
{
    size_t size = 0;
    for (size_t at = 0; at < value.size; at++) {
        uint64_t byte = (unsigned char)value.data[at];
        if (byte == '\\') {
            if (value.size - at < ESCAPE_BYTES || value.data[at + 1] != 'x' ||
                !fields_parse_number((struct slice){value.data + at + 2, 2}, 16, &byte))
                return false;
            at += ESCAPE_BYTES - 1;
        }
        if (byte == 0 || size + 1 == capacity)
            return false;
        text[size++] = (char)byte;
    }
    text[size] = '\0';
    return true;
}

static bool take_field(const struct field *field, struct slice value, void *destination)
{
    if (field->type == FIELD_TEXT)
        return take_text(value, destination, field->most);
    bool negative = field->type == FIELD_SIGNED && slice_starts_with(value, SLICE("-"));
    if (negative)
        fields_split(&value, '-');
    uint64_t number;
    if (!fields_parse_number(value, field->type == FIELD_CHECKSUM ? 16 : 10, &number) ||
        number > field->most)
        return false;
    if (field->type == FIELD_FLAG)
        *(bool *)destination = number;
    else
        *(uint64_t *)destination = negative ? -number : number;
    return true;
}

int fields_take(const struct field *fields, struct slice key, struct slice value, void *object)
{
    for (; fields->key; fields++)
        if (key.size > 0 && key.data[0] == fields->key[0] &&
            slice_equals(key, slice_of(fields->key)))
            return take_field(fields, value, (char *)object + fields->offset) ? 1 : -EINVAL;
    return 0;
}

const char *fields_difference(const struct field *fields, const void *a, const void *b)
{
    for (; fields->key; fields++) {
        const char *left = (const char *)a + fields->offset;
        const char *right = (const char *)b + fields->offset;
        size_t size = fields->type == FIELD_FLAG ? sizeof(bool) : sizeof(uint64_t);
        if (fields->type == FIELD_TEXT ? strcmp(left, right) != 0 : memcmp(left, right, size) != 0)
            return fields->key;
    }
    return NULL;
}

struct slice fields_split(struct slice *rest, char separator)
{
    struct slice first = *rest;
    const char *end = rest->size ? memchr(rest->data, separator, rest->size) : NULL;
    rest->size = 0;
    if (end) {
        size_t size = (size_t)(end - first.data);
        *rest = (struct slice){end + 1, first.size - size - 1};
        first.size = size;
    }
    return first;
}

int fields_seal(struct buffer *text)
{
    return buffer_printf(text, SEAL_KEY " %016" PRIx64 "\n", XXH3_64bits(text->data, text->size));
}

bool fields_unseal(struct slice text, struct slice *lines)
{
    const struct slice marker = SLICE("\n" SEAL_KEY " ");
    const char *seal = text.size ? memmem(text.data, text.size, marker.data, marker.size) : NULL;
    if (!seal)
        return false;
    size_t size = (size_t)(seal - text.data);
    struct slice rest = {seal + marker.size, text.size - size - marker.size};
    *lines = (struct slice){text.data, size + 1};
    uint64_t checksum;
    return fields_parse_number(fields_split(&rest, '\n'), 16, &checksum) &&
           checksum == XXH3_64bits(lines->data, lines->size);
}
