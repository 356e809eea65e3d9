#include "lib/boundary.h"

#include <errno.h>

// Far above any struct, and far below most garbage in a size that was never set.
#define MAX_STRUCT_BYTES (4 * KIB)

// 0 if no struct could have the size that this one states.
static size_t stated_size(const void *theirs)
{
    size_t size = theirs ? *(const size_t *)theirs : 0;
    return size % sizeof size == 0 && size <= MAX_STRUCT_BYTES ? size : 0;
}

static void copy_members(void *to, size_t to_size, const void *from, size_t from_size)
{
    const size_t first = sizeof(size_t);
    size_t shared = MIN(to_size, from_size);
    memcpy((char *)to + first, (const char *)from + first, shared - first);
    memset((char *)to + shared, 0, to_size - shared);
}

int boundary_give(void *theirs, const void *ours, size_t our_size)
{
    size_t their_size = stated_size(theirs);
    if (their_size == 0)
        return -EINVAL;
    copy_members(theirs, their_size, ours, our_size);
    return 0;
}

int boundary_take(const void *theirs, void *ours, size_t our_size)
{
    size_t their_size = stated_size(theirs);
    if (their_size == 0)
        return -EINVAL;
    for (size_t i = our_size; i < their_size; i++)
        if (((const char *)theirs)[i] != 0)
            return -E2BIG;
    copy_members(ours, our_size, theirs, their_size);
    return 0;
}

int boundary_refuse(struct parse_error cause, struct proctape_parse_error *error)
{
    struct proctape_parse_error described = {.field = cause.field, .offset = cause.offset};
    return error && boundary_give(error, &described, sizeof described) < 0 ? -EINVAL : -EBADMSG;
}
