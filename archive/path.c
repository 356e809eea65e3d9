#include "archive/path.h"

#include "parsers/cursor.h"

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
    struct cursor name = cursor_at(path, path_folder(path).size);
    uint64_t number;
    return cursor_unsigned(&name, UINT64_MAX, &number) &&
           (cursor_at_end(&name) || cursor_char(&name, '/'));
}
