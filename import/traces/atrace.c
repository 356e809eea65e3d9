// The output of `atrace -z`: a line or two of text, then a zlib stream.
#include "import/traces/unpacking.h"
#include "parsers/ftrace/systrace.h"

#include <zlib.h>

#define HEAD_BYTES (4 * KIB)

bool atrace_probe(struct slice head)
{
    struct cursor text = cursor_of((struct slice){head.data, MIN(head.size, HEAD_BYTES)});
    size_t carriage_returns;
    return atrace_packed_parse(&text, &carriage_returns);
}

// Takes out the CRs that adb put before each LF.
static size_t restore_line_feeds(char *bytes, size_t size, size_t carriage_returns)
{
    size_t kept = 0;
    for (size_t i = 0, run = 0; i < size; i++) {
        if (bytes[i] == '\n')
            kept -= MIN(run, carriage_returns);
        run = bytes[i] == '\r' ? run + 1 : 0;
        bytes[kept++] = bytes[i];
    }
    return kept;
}

// Gives 1 at the end of the stream.
static int inflate_block(const struct unpacking *to, z_stream *stream, char *bytes, size_t size)
{
    char plain[16 * KIB];
    stream->next_in = (Bytef *)bytes;
    stream->avail_in = (uInt)size;
    do {
        stream->next_out = (Bytef *)plain;
        stream->avail_out = sizeof plain;
        int status = inflate(stream, Z_NO_FLUSH);
        int result =
            spool_append(to->spool, (struct slice){plain, sizeof plain - stream->avail_out});
        if (result < 0 || status == Z_STREAM_END)
            return result < 0 ? result : 1;
        if (status == Z_MEM_ERROR)
            return -ENOMEM;
        if (status != Z_OK && status != Z_BUF_ERROR)
            return failure_set(to->reading->failure, -EBADMSG, "%s is damaged: bad zlib data",
                               to->name);
    } while (stream->avail_out == 0);
    return 0;
}

static int inflate_all(const struct unpacking *to, z_stream *stream, struct buffer *bytes,
                       size_t start, size_t carriage_returns)
{
    for (bool has_more = true;; start = 0) {
        // CRs at the end of a block wait for the next, which may begin with their LF.
        size_t held = 0;
        while (has_more && held < carriage_returns && start + held < bytes->size &&
               bytes->data[bytes->size - 1 - held] == '\r')
            held++;
        char *block = bytes->data + start;
        size_t size = restore_line_feeds(block, bytes->size - start - held, carriage_returns);
        int result = inflate_block(to, stream, block, size);
        if (result != 0)
            return MIN(result, 0);
        if (!has_more)
            return ERROR_CUT;
        memset(bytes->data, '\r', held);
        bytes->size = held;
        result = unpacking_read(to, bytes);
        if (result < 0)
            return result;
        has_more = result > 0;
    }
}

int atrace_unpack(const struct unpacking *to)
{
    CLEANUP(buffer_done) struct buffer bytes = {0};
    int result = 1;
    while (result > 0 && bytes.size < HEAD_BYTES)
        result = unpacking_read(to, &bytes);
    struct cursor text = cursor_of(buffer_slice(&bytes));
    size_t carriage_returns;
    if (!atrace_packed_parse(&text, &carriage_returns))
        return result < 0 ? result : ERROR_CUT;

    result = unpacking_add(to, SLICE(""), "trace");
    if (result < 0)
        return result;
    z_stream stream = {0};
    if (inflateInit(&stream) != Z_OK)
        return -ENOMEM;
    result = inflate_all(to, &stream, &bytes, text.at, carriage_returns);
    inflateEnd(&stream);
    return result;
}
