#include "engine/subjects.h"

struct metric_values mount_values(const struct mount *mount)
{
    struct metric_values values = {0};
    metric_set(&values, METRIC_MOUNT_USED, mount->used_bytes);
    if (mount->size_bytes > 0)
        metric_set(&values, METRIC_MOUNT_SIZE, mount->size_bytes);
    values.changed = mount->changed ? values.present : 0;
    values.first = mount->announce ? values.present : 0;
    return values;
}
