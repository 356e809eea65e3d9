#include "base/name_match.h"

#include <fnmatch.h>
#include <limits.h>

static bool terminate(struct slice text, char out[PATH_MAX])
{
    if (text.size >= PATH_MAX)
        return false;
    if (text.size > 0)
        memcpy(out, text.data, text.size);
    out[text.size] = '\0';
    return true;
}

// A name such as "[x]" also matches when it is typed as it is.
static bool glob_matches(const char *glob, struct slice subject)
{
    char text[PATH_MAX];
    return terminate(subject, text) && (strcmp(glob, text) == 0 || fnmatch(glob, text, 0) == 0);
}

struct slice program_base_name(struct slice arguments)
{
    if (arguments.size == 0)
        return arguments;
    size_t end = strnlen(arguments.data, arguments.size);
    const char *slash = memrchr(arguments.data, '/', end);
    size_t start = slash ? (size_t)(slash - arguments.data) + 1 : 0;
    return (struct slice){arguments.data + start, end - start};
}

bool name_matches(const char *glob, struct slice name, struct slice arguments)
{
    return glob_matches(glob, name) ||
           (arguments.size > 0 && glob_matches(glob, program_base_name(arguments)));
}

bool name_list_next(const char **list, struct slice *item)
{
    if (!**list)
        return false;
    *item = (struct slice){*list, strcspn(*list, ",")};
    *list += item->size + ((*list)[item->size] == ',');
    return true;
}

bool name_matches_list(const char *globs, struct slice name, struct slice arguments)
{
    char glob[PATH_MAX];
    for (struct slice item; name_list_next(&globs, &item);)
        if (terminate(item, glob) && name_matches(glob, name, arguments))
            return true;
    return false;
}
