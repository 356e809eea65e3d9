#include "cli/trace_checksum.h"

int trace_checksum_init(struct trace_checksum *checksum, struct output next)
{
    *checksum = (struct trace_checksum){XXH3_createState(), next};
    if (!checksum->state)
        return -ENOMEM;
    XXH3_64bits_reset(checksum->state);
    return 0;
}

void trace_checksum_done(struct trace_checksum *checksum)
{
    XXH3_freeState(checksum->state);
}

static int pass_on(void *context, struct slice bytes)
{
    const struct trace_checksum *checksum = context;
    return checksum->next.write ? output_write(checksum->next, bytes) : 0;
}

static int add_bytes(void *context, struct slice bytes)
{
    struct trace_checksum *checksum = context;
    XXH3_64bits_update(checksum->state, bytes.data, bytes.size);
    return pass_on(checksum, bytes);
}

struct perfetto *trace_checksum_new_perfetto(struct trace_checksum *checksum)
{
    return perfetto_new_split((struct output){add_bytes, checksum},
                              (struct output){pass_on, checksum});
}

uint64_t trace_checksum_take(struct trace_checksum *checksum)
{
    uint64_t value = XXH3_64bits_digest(checksum->state);
    XXH3_64bits_reset(checksum->state);
    return value;
}
