#include "scripts/proof/eva/stand_ins.h"

// A macro, since calls are what Eva is slow at.
#define READ(data, offset) (USE(offset), (data) && any ? USE((data)[any]) : 0)

void reads(struct slice text)
{
    READ(text.data, text.size);
}

bool moves(const struct cursor *c)
{
    READ(c->data, c->at + c->end);
    return any;
}

struct slice part_of(struct cursor c)
{
    READ(c.data, c.at + c.end);
    return (struct slice){c.data, any};
}

#define GIVE(value)                                                                                \
    READ(c->data, c->at + c->end);                                                                 \
    if (any)                                                                                       \
        return false;                                                                              \
    *out = (value);                                                                                \
    return any

bool gives_cursor(const struct cursor *c, struct cursor *out)
{
    GIVE(*c);
}

bool gives_slice(const struct cursor *c, struct slice *out)
{
    GIVE(((struct slice){c->data, any}));
}

bool gives_unsigned(const struct cursor *c, uint64_t *out)
{
    GIVE(any);
}

bool gives_signed(const struct cursor *c, int64_t *out)
{
    GIVE((int64_t)any);
}

bool gives_pid(const struct cursor *c, int32_t *out)
{
    GIVE((int32_t)any);
}

bool recurses(const void *match, size_t size, size_t *count)
{
    must_be_set(match, size);
    if (any)
        return false;
    *count = any;
    return any;
}
