#include "snapshot/format/layout.h"

#include "base/input_limits.h"
#include "parsers/cursor.h"
#include "snapshot/format/fields.h"

#define SEGMENT_DIGITS 6
#define MOST_ENDINGS 2 // .tar.zst

static bool parse_below_root(struct slice rest, struct entry_name *name)
{
    if (slice_equals(rest, SLICE(LAYOUT_MANIFEST))) {
        name->role = ENTRY_MANIFEST;
    } else if (slice_equals(rest, SLICE(LAYOUT_END))) {
        name->role = ENTRY_END;
    } else {
        if (!fields_parse_number(fields_split(&rest, '/'), 10, &name->frame) || rest.size == 0)
            return false;
        name->path = rest;
        if (file_id_parse(rest, &name->id) && file_kinds[name->id.kind].max_bytes > 0)
            name->role = ENTRY_FILE;
        else
            name->role = slice_equals(rest, SLICE(LAYOUT_FRAME)) ? ENTRY_FRAME : ENTRY_UNKNOWN_FILE;
    }
    return true;
}

bool entry_name_parse(struct slice path, struct entry_name *name)
{
    // The prefix may itself hold a folder of our name, so an unknown file is the last resort.
    bool found = false;
    for (struct slice rest = path; rest.size > 0;) {
        struct entry_name candidate = {.prefix = {path.data, path.size - rest.size}};
        bool is_root = slice_starts_with(rest, SLICE(LAYOUT_ROOT));
        fields_split(&rest, '/');
        if (is_root && parse_below_root(rest, &candidate)) {
            *name = candidate;
            found = true;
            if (name->role != ENTRY_UNKNOWN_FILE)
                break;
        }
    }
    return found;
}

uint64_t entry_max_bytes(const struct entry_name *name)
{
    switch (name->role) {
    case ENTRY_FILE:
        return file_kinds[name->id.kind].max_bytes;
    case ENTRY_UNKNOWN_FILE:
        return LIMIT_FTRACE_CHUNK_BYTES;
    case ENTRY_FRAME:
        return LIMIT_FRAME_ENTRY_BYTES;
    default:
        return LIMIT_MANIFEST_BYTES;
    }
}

bool segment_name_parse(struct slice path, struct segment_name *name)
{
    struct cursor rest = cursor_of(path);
    struct cursor before;
    for (int endings = 0; endings <= MOST_ENDINGS && cursor_until_last(&rest, '.', &before);
         endings++, rest = before) {
        if (cursor_left(&rest) >= SEGMENT_DIGITS &&
            fields_parse_number(cursor_rest(&rest), 10, &name->number)) {
            name->series = cursor_rest(&before);
            return true;
        }
    }
    return false;
}
