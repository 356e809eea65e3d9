#include "moment/filter.h"

#include "base/name_match.h"
#include "parsers/cgroup_memory.h"
#include "parsers/cursor.h"

#include <inttypes.h>
#include <stdlib.h>

#define CGROUP_MOUNT "/sys/fs/cgroup"

void filter_done(struct filter *filter)
{
    free(filter->pids.items);
    free(filter->names.items);
    free(filter->cgroups.items);
    buffer_done(&filter->words);
}

static const char *separator(const struct filter *filter)
{
    return filter_is_empty(filter) ? "" : ", ";
}

int filter_add_pid(struct filter *filter, int32_t pid)
{
    int result = LIST_PUSH(&filter->pids, pid);
    return result < 0 ? result
                      : buffer_printf(&filter->words, "%spid %" PRId32, separator(filter), pid);
}

int filter_add_name(struct filter *filter, const char *glob)
{
    int result = LIST_PUSH(&filter->names, glob);
    return result < 0 ? result
                      : buffer_printf(&filter->words, "%sname %s", separator(filter), glob);
}

int filter_add_cgroup(struct filter *filter, const char *path)
{
    bool has_mount = cgroup_path_is_under(slice_of(path), SLICE(CGROUP_MOUNT)) &&
                     slice_starts_with(slice_of(path), SLICE(CGROUP_MOUNT));
    int result = LIST_PUSH(&filter->cgroups, has_mount ? path + strlen(CGROUP_MOUNT) : path);
    return result < 0 ? result
                      : buffer_printf(&filter->words, "%scgroup %s", separator(filter), path);
}

bool filter_has_pid(const struct filter *filter, int32_t pid)
{
    for (size_t i = 0; i < filter->pids.count; i++)
        if (filter->pids.items[i] == pid)
            return true;
    return false;
}

bool filter_has_name(const struct filter *filter, struct slice name, struct slice arguments)
{
    for (size_t i = 0; i < filter->names.count && name.size + arguments.size > 0; i++)
        if (name_matches(filter->names.items[i], name, arguments))
            return true;
    return false;
}

static struct slice without_first_slash(struct slice path)
{
    struct cursor c = cursor_of(path);
    cursor_char(&c, '/');
    return cursor_rest(&c);
}

bool cgroup_path_is_under(struct slice path, struct slice ancestor)
{
    struct slice rest;
    ancestor = without_first_slash(ancestor);
    return ancestor.size == 0 || cgroup_path_is_within(without_first_slash(path), ancestor, &rest);
}

bool filter_has_cgroup(const struct filter *filter, struct slice path)
{
    for (size_t i = 0; i < filter->cgroups.count && path.size > 0; i++)
        if (cgroup_path_is_under(path, slice_of(filter->cgroups.items[i])))
            return true;
    return false;
}
