// MemorySanitizer takes whatever a library built without it writes for uninitialised. With these in
// place of Jansson and utf8proc, a harness can still print every field that a parser gives.
#include "export/json_quote.h"

#include <utf8proc.h>

int json_quote(struct buffer *buffer, struct slice text)
{
    return buffer_append(buffer, text);
}

utf8proc_ssize_t utf8proc_iterate(const utf8proc_uint8_t *str, utf8proc_ssize_t strlen,
                                  utf8proc_int32_t *codepoint_ref)
{
    if (strlen == 0 || str[0] > 0x7f)
        return UTF8PROC_ERROR_INVALIDUTF8;
    *codepoint_ref = str[0];
    return 1;
}

utf8proc_ssize_t utf8proc_encode_char(utf8proc_int32_t codepoint, utf8proc_uint8_t *dst)
{
    dst[0] = codepoint > 0x7f ? '?' : (utf8proc_uint8_t)codepoint;
    return 1;
}
