// The public face of the cgroup parsers.
#include "parsers/cgroup.h"

#include "lib/boundary.h"
#include "parsers/cgroup_memory.h"
#include "parsers/machine.h"

#include <errno.h>

int proctape_parse_cgroup(struct proctape_bytes input, struct proctape_bytes *out,
                          struct proctape_parse_error *error)
{
    struct slice path;
    struct parse_error cause;
    if (cgroup_parse(boundary_slice(input), &path, &cause) < 0)
        return boundary_refuse(cause, error);
    *out = boundary_bytes(path);
    return 0;
}

int proctape_parse_cgroup_amount(struct proctape_bytes input, struct proctape_optional *out,
                                 struct proctape_parse_error *error)
{
    uint64_t amount;
    struct parse_error cause;
    if (cgroup_amount_parse(boundary_slice(input), &amount, &cause) < 0)
        return boundary_refuse(cause, error);
    *out = boundary_optional(amount != CGROUP_UNLIMITED, amount);
    return 0;
}

int proctape_parse_keyed_next(struct proctape_bytes input, struct proctape_position *position,
                              struct proctape_keyed_value *out, struct proctape_parse_error *error)
{
    if (position->opaque[0] > input.size)
        return -EINVAL;
    size_t offset = (size_t)position->opaque[0];
    struct keyed_value line;
    struct parse_error cause;
    int found = keyed_value_next(boundary_slice(input), &offset, &line, &cause);
    if (found <= 0)
        return found < 0 ? boundary_refuse(cause, error) : 0;
    struct proctape_keyed_value result = {.key = boundary_bytes(line.key), .value = line.value};
    if (boundary_give(out, &result, sizeof result) < 0)
        return -EINVAL;
    position->opaque[0] = offset;
    return 1;
}

int proctape_parse_pressure(struct proctape_bytes input, struct proctape_pressure *out,
                            struct proctape_parse_error *error)
{
    struct proc_pressure pressure;
    struct parse_error cause;
    if (pressure_parse(boundary_slice(input), &pressure, &cause) < 0)
        return boundary_refuse(cause, error);
    struct proctape_pressure result = {
        .some_total_us = boundary_optional(pressure.has_some, pressure.some_total_us),
        .full_total_us = boundary_optional(pressure.has_full, pressure.full_total_us),
    };
    return boundary_give(out, &result, sizeof result);
}
