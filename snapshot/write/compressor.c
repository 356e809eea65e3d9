#include "snapshot/write/compressor.h"

#include <stdlib.h>
#include <zstd.h>

#define BATCH_BYTES (32 * KIB)
#define WINDOW_LOG 19 // holds the files of some 150 processes that run at each sample

static const struct {
    ZSTD_cParameter name;
    int value;
} parameters[] = {
    {ZSTD_c_compressionLevel, 1},
    {ZSTD_c_windowLog, WINDOW_LOG},
    {ZSTD_c_checksumFlag, 1},
};

struct compressor {
    struct output output;
    ZSTD_CCtx *zstd; // NULL if not compressing
    bool frame_open;
    size_t batched;
    char batch[BATCH_BYTES];
    char compressed[BATCH_BYTES];
};

struct compressor *compressor_new(struct output output, bool compress)
{
    struct compressor *compressor = calloc(1, sizeof *compressor);
    if (!compressor)
        return NULL;
    compressor->output = output;
    if (!compress)
        return compressor;
    compressor->zstd = ZSTD_createCCtx();
    if (!compressor->zstd) {
        free(compressor);
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(parameters); i++)
        ZSTD_CCtx_setParameter(compressor->zstd, parameters[i].name, parameters[i].value);
    return compressor;
}

void compressor_free(struct compressor *compressor)
{
    if (compressor)
        ZSTD_freeCCtx(compressor->zstd);
    free(compressor);
}

int compressor_warm_up(struct compressor *compressor)
{
    static const char zeros[4 * KIB];
    if (!compressor->zstd)
        return 0;
    // zstd keeps its input in a ring of one window and one block.
    for (size_t done = 0; done < BIT(WINDOW_LOG) + ZSTD_BLOCKSIZE_MAX;) {
        ZSTD_inBuffer in = {zeros, sizeof zeros, 0};
        ZSTD_outBuffer out = {compressor->compressed, sizeof compressor->compressed, 0};
        if (ZSTD_isError(ZSTD_compressStream2(compressor->zstd, &out, &in, ZSTD_e_continue)))
            return -ENOMEM;
        done += in.pos;
    }
    ZSTD_CCtx_reset(compressor->zstd, ZSTD_reset_session_only);
    return 0;
}

static int pass_on(struct compressor *compressor, ZSTD_EndDirective directive)
{
    ZSTD_inBuffer in = {compressor->batch, compressor->batched, 0};
    compressor->batched = 0;
    if (!compressor->zstd)
        return output_write(compressor->output, (struct slice){in.src, in.size});
    if (in.size == 0 && !compressor->frame_open)
        return 0;
    compressor->frame_open = directive != ZSTD_e_end;

    size_t unflushed;
    do {
        ZSTD_outBuffer out = {compressor->compressed, sizeof compressor->compressed, 0};
        unflushed = ZSTD_compressStream2(compressor->zstd, &out, &in, directive);
        if (ZSTD_isError(unflushed))
            return -ENOMEM; // the only way for fixed, valid parameters to fail
        int result =
            out.pos ? output_write(compressor->output, (struct slice){out.dst, out.pos}) : 0;
        if (result < 0)
            return result;
    } while (in.pos < in.size || (directive != ZSTD_e_continue && unflushed > 0));
    return 0;
}

int compressor_write(struct compressor *compressor, struct slice bytes)
{
    int result = 0;
    for (size_t done = 0; done < bytes.size && result == 0;) {
        size_t size = MIN(bytes.size - done, sizeof compressor->batch - compressor->batched);
        memcpy(compressor->batch + compressor->batched, bytes.data + done, size);
        compressor->batched += size;
        done += size;
        if (compressor->batched == sizeof compressor->batch)
            result = pass_on(compressor, ZSTD_e_continue);
    }
    return result;
}

int compressor_flush(struct compressor *compressor)
{
    return pass_on(compressor, ZSTD_e_flush);
}

int compressor_end_frame(struct compressor *compressor)
{
    return pass_on(compressor, ZSTD_e_end);
}
