#include "snapshot/write/compressor.h"

#include <stdlib.h>
#include <zstd.h>

#define BATCH_BYTES (8 * KIB)

// A sample compresses well only if the one before is still in the window. The first suits some 15
// processes that run at each sample, and the last some 150.
#define SMALL_WINDOW_LOG 17
#define LARGE_WINDOW_LOG 19

static const struct {
    ZSTD_cParameter name;
    int value;
} parameters[] = {
    {ZSTD_c_compressionLevel, 1},
    {ZSTD_c_windowLog, SMALL_WINDOW_LOG},
    {ZSTD_c_hashLog, 12},
    {ZSTD_c_checksumFlag, 1},
};

struct compressor {
    struct output output;
    ZSTD_CCtx *zstd; // NULL if not compressing
    int window_log;
    bool frame_open;
    uint64_t unflushed_bytes;
    uint64_t block_bytes; // passed on since zstd last flushed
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
    compressor->window_log = SMALL_WINDOW_LOG;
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
    for (size_t done = 0; done < BIT(compressor->window_log) + ZSTD_BLOCKSIZE_MAX;) {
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
    compressor->block_bytes = directive == ZSTD_e_continue ? compressor->block_bytes + in.size : 0;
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

// zstd counts the window back from a block's end, so one as large as that has nothing to refer to.
static bool is_block_full(const struct compressor *compressor)
{
    return compressor->block_bytes + compressor->batched >= BIT(compressor->window_log) / 8 * 7;
}

int compressor_write(struct compressor *compressor, struct slice bytes)
{
    int result = 0;
    compressor->unflushed_bytes += bytes.size;
    for (size_t done = 0; done < bytes.size && result == 0;) {
        size_t size = MIN(bytes.size - done, sizeof compressor->batch - compressor->batched);
        memcpy(compressor->batch + compressor->batched, bytes.data + done, size);
        compressor->batched += size;
        done += size;
        if (compressor->batched == sizeof compressor->batch)
            result =
                pass_on(compressor, is_block_full(compressor) ? ZSTD_e_flush : ZSTD_e_continue);
    }
    return result;
}

int compressor_flush(struct compressor *compressor)
{
    compressor->unflushed_bytes = 0;
    return pass_on(compressor, ZSTD_e_flush);
}

bool compressor_is_cramped(const struct compressor *compressor)
{
    return compressor->zstd && compressor->window_log < LARGE_WINDOW_LOG &&
           compressor->unflushed_bytes > BIT(compressor->window_log) / 2;
}

int compressor_widen(struct compressor *compressor)
{
    int result = compressor_end_frame(compressor);
    if (result < 0)
        return result;
    ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_windowLog, ++compressor->window_log);
    return compressor_warm_up(compressor);
}

int compressor_end_frame(struct compressor *compressor)
{
    return pass_on(compressor, ZSTD_e_end);
}
