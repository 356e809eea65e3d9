#include "sampler/redact/aliases.h"

#include "parsers/cursor.h"

#include <inttypes.h>
#include <xxhash.h>

#define MOST_UNUSED_NAMES 4096

struct alias {
    uint64_t number;
    bool is_used; // since the last pruning
};

void aliases_done(struct aliases *aliases)
{
    idmap_clear(&aliases->names, NULL);
}

static bool is_common(struct slice name)
{
    static const char *const names[] = {
        "",
        "..",
        "system.slice",
        "user.slice",
        "machine.slice",
        "init.scope",
        "kubepods",
        "docker",
        "dev",
        "shm",
        "run",
        "lock",
        "tmp",
        "kubepods.slice",
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (slice_equals(name, slice_of(names[i])))
            return true;
    return false;
}

static const char *unit_ending(struct slice name)
{
    static const char *const endings[] = {".service", ".scope", ".slice"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (slice_ends_with(name, slice_of(endings[i])))
            return endings[i];
    return "";
}

static int append_name(struct aliases *aliases, struct slice name, struct buffer *out)
{
    if (is_common(name))
        return buffer_append(out, name);
    struct alias *alias =
        idmap_obtain(&aliases->names, XXH3_64bits(name.data, name.size), sizeof *alias);
    if (!alias)
        return -ENOMEM;
    if (alias->number == 0)
        alias->number = ++aliases->last_number;
    alias->is_used = true;
    return buffer_printf(out, "r%04x_%" PRIu64 "%s", aliases->run, alias->number,
                         unit_ending(name));
}

int aliases_append_path(struct aliases *aliases, struct slice path, struct buffer *out)
{
    struct cursor rest = cursor_of(path);
    for (struct cursor name; cursor_until(&rest, '/', &name);) {
        int result = append_name(aliases, cursor_rest(&name), out);
        if (result < 0 || (result = buffer_append(out, SLICE("/"))) < 0)
            return result;
    }
    return append_name(aliases, cursor_rest(&rest), out);
}

void aliases_prune(struct aliases *aliases)
{
    size_t unused = 0;
    IDMAP_FOR_EACH (struct alias, alias, &aliases->names) {
        if (!alias->is_used && ++unused > MOST_UNUSED_NAMES)
            idmap_remove(&aliases->names, alias);
        else
            alias->is_used = false;
    }
}
