#include "archive/path.h"

#include "snapshot/format/fields.h"

struct slice path_folder(struct slice path)
{
    const char *slash = path.size > 1 ? memrchr(path.data, '/', path.size - 1) : NULL;
    return (struct slice){path.data, slash ? (size_t)(slash - path.data) + 1 : 0};
}

bool path_last_name_is(struct slice path, struct slice name)
{
    return slice_ends_with(path, name) && path_folder(path).size == path.size - name.size;
}

bool path_last_name_is_number(struct slice path)
{
    size_t start = path_folder(path).size;
    struct slice name = {path.data + start, path.size - start};
    uint64_t number;
    return fields_parse_number(fields_split(&name, '/'), 10, &number);
}
