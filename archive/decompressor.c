#include "archive/decompressor.h"

#include "base/input_limits.h"

#include <errno.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define MAGIC_SIZE 4
#define BLOCK_HEADER_BYTES 3
#define OUTPUT_BYTES ZSTD_BLOCKSIZE_MAX
#define GZIP_WINDOW_BITS (MAX_WBITS + 16) // how zlib is asked for that wrapper

struct decompressor {
    struct source source;
    bool started;
    ZSTD_DCtx *zstd; // NULL for other input
    size_t wanted;   // by zstd for its next step; 0 between frames
    bool is_gzip;
    bool gzip_has_more; // output or an error, without more input
    bool in_gzip_member;
    z_stream gzip;
    size_t input_used;
    size_t input_size;
    char *output; // NULL for input that is not compressed
    char input[64 * KIB];
};

struct decompressor *decompressor_new(struct source source)
{
    struct decompressor *decompressor = malloc(sizeof *decompressor);
    if (decompressor) {
        memset(decompressor, 0, offsetof(struct decompressor, input));
        decompressor->source = source;
    }
    return decompressor;
}

void decompressor_free(struct decompressor *decompressor)
{
    if (!decompressor)
        return;
    ZSTD_freeDCtx(decompressor->zstd);
    if (decompressor->is_gzip)
        inflateEnd(&decompressor->gzip);
    free(decompressor->output);
    free(decompressor);
}

// Reads until there are `least` bytes or the source ends.
static int refill(struct decompressor *decompressor, size_t least)
{
    decompressor->input_used = decompressor->input_size = 0;
    while (decompressor->input_size < least) {
        ssize_t count = decompressor->source.read(
            decompressor->source.context, decompressor->input + decompressor->input_size,
            sizeof decompressor->input - decompressor->input_size);
        if (count <= 0)
            return (int)count;
        decompressor->input_size += (size_t)count;
    }
    return 0;
}

// pzstd begins with a skippable frame.
static bool starts_as_zstd(struct slice start)
{
    return slice_starts_with(start, SLICE(ZSTD_MAGIC_BYTES)) ||
           slice_starts_with(start, SLICE("\x50\x2a\x4d\x18"));
}

static int start(struct decompressor *decompressor)
{
    decompressor->started = true;
    int result = refill(decompressor, MAGIC_SIZE);
    struct slice magic = {decompressor->input, decompressor->input_size};
    bool is_gzip = slice_starts_with(magic, SLICE("\x1f\x8b"));
    if (result < 0 || !(is_gzip || starts_as_zstd(magic)))
        return result;
    decompressor->output = malloc(OUTPUT_BYTES);
    if (!decompressor->output)
        return -ENOMEM;
    if (is_gzip) {
        decompressor->is_gzip = inflateInit2(&decompressor->gzip, GZIP_WINDOW_BITS) == Z_OK;
        return decompressor->is_gzip ? 0 : -ENOMEM;
    }
    decompressor->zstd = ZSTD_createDCtx();
    if (!decompressor->zstd)
        return -ENOMEM;
    ZSTD_DCtx_setParameter(decompressor->zstd, ZSTD_d_windowLogMax, LIMIT_ZSTD_WINDOW_LOG);
    return 0;
}

// After a power cut, a file can end in zeros where its last bytes never reached the disk.
static bool only_zeros_follow(struct decompressor *decompressor)
{
    size_t zeros = 0;
    do {
        for (size_t i = decompressor->input_used; i < decompressor->input_size; i++, zeros++)
            if (decompressor->input[i] != 0)
                return false;
    } while (refill(decompressor, 1) == 0 && decompressor->input_size > 0);
    return zeros > BLOCK_HEADER_BYTES + MAGIC_SIZE; // more than a whole stream can end in
}

// A call that fails gives no output at all, so each gets one block and not the header of the next.
// The output buffer holds any block, so nothing is ever left inside zstd.
static int zstd_step(struct decompressor *decompressor, struct slice *block)
{
    size_t step = decompressor->wanted > BLOCK_HEADER_BYTES
                      ? decompressor->wanted - BLOCK_HEADER_BYTES
                      : MAX(decompressor->wanted, 1);
    ZSTD_inBuffer in = {decompressor->input + decompressor->input_used,
                        MIN(step, decompressor->input_size - decompressor->input_used), 0};
    ZSTD_outBuffer out = {decompressor->output, OUTPUT_BYTES, 0};
    decompressor->wanted = ZSTD_decompressStream(decompressor->zstd, &out, &in);
    switch (ZSTD_getErrorCode(decompressor->wanted)) {
    case ZSTD_error_no_error:
        decompressor->input_used += in.pos;
        *block = (struct slice){decompressor->output, out.pos};
        return 0;
    case ZSTD_error_memory_allocation:
        return -ENOMEM;
    case ZSTD_error_frameParameter_windowTooLarge:
        return -E2BIG;
    default:
        decompressor->input_used += in.size;
        return only_zeros_follow(decompressor) ? 0 : -EBADMSG;
    }
}

static int gzip_step(struct decompressor *decompressor, struct slice *block)
{
    z_stream *gzip = &decompressor->gzip;
    char *next = decompressor->input + decompressor->input_used;
    // tar pads a gzip stream with zeros, and a shell may add a line end.
    if (!decompressor->in_gzip_member && (*next == '\0' || *next == '\r' || *next == '\n')) {
        decompressor->input_used++;
        return 0;
    }
    gzip->next_in = (Bytef *)next;
    gzip->avail_in = (uInt)(decompressor->input_size - decompressor->input_used);
    gzip->next_out = (Bytef *)decompressor->output;
    gzip->avail_out = OUTPUT_BYTES;
    int status = inflate(gzip, Z_NO_FLUSH);
    decompressor->input_used = decompressor->input_size - gzip->avail_in;
    *block = (struct slice){decompressor->output, OUTPUT_BYTES - gzip->avail_out};
    decompressor->in_gzip_member = status != Z_STREAM_END;
    decompressor->gzip_has_more = decompressor->in_gzip_member && block->size > 0;
    if (status == Z_STREAM_END)
        inflateReset(gzip);
    if (status == Z_MEM_ERROR)
        return -ENOMEM;
    return status == Z_DATA_ERROR && block->size == 0 ? -EBADMSG : 0;
}

int decompressor_next(struct decompressor *decompressor, struct slice *block)
{
    *block = (struct slice){decompressor->input, 0};
    int result = decompressor->started ? 0 : start(decompressor);
    while (result == 0 && block->size == 0) {
        if (decompressor->input_used == decompressor->input_size && !decompressor->gzip_has_more)
            result = refill(decompressor, 1);
        if (result < 0 || decompressor->input_size == 0)
            break;
        if (decompressor->zstd)
            result = zstd_step(decompressor, block);
        else if (decompressor->is_gzip)
            result = gzip_step(decompressor, block);
        else
            block->size = decompressor->input_used = decompressor->input_size;
    }
    return result;
}

bool decompressor_was_cut(const struct decompressor *decompressor)
{
    return decompressor->wanted != 0 || decompressor->in_gzip_member;
}

const char *decompressor_format(const struct decompressor *decompressor)
{
    return decompressor->is_gzip ? "gzip" : "zstd";
}
