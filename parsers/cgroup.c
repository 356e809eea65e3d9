#include "parsers/cgroup.h"

#include "parsers/cursor.h"

// In order of preference.
enum hierarchy {
    HIERARCHY_NONE,
    HIERARCHY_OTHER,
    HIERARCHY_UNIFIED,
    HIERARCHY_MEMORY
};

/*@ requires sound(controllers);
    assigns \nothing; */
static enum hierarchy hierarchy_of(struct cursor controllers)
{
    if (cursor_at_end(&controllers))
        return HIERARCHY_UNIFIED;
    /*@ loop invariant sound(controllers);
        loop assigns controllers.at, name;
        loop variant controllers.end - controllers.at; */
    for (struct cursor name; cursor_until(&controllers, ',', &name);)
        if (slice_equals(cursor_rest(&name), SLICE("memory")))
            return HIERARCHY_MEMORY;
    return slice_equals(cursor_rest(&controllers), SLICE("memory")) ? HIERARCHY_MEMORY
                                                                    : HIERARCHY_OTHER;
}

// Reads "ID:CONTROLLERS:" and leaves `line` at the path. NONE if the line is something else.
/*@ requires sound(*line);
    assigns line->at, line->end;
    ensures sound(*line); */
static enum hierarchy read_hierarchy(struct cursor *line)
{
    uint64_t id;
    struct cursor controllers;
    if (!cursor_unsigned(line, INT32_MAX, &id) || !cursor_char(line, ':') ||
        !cursor_until(line, ':', &controllers) || cursor_peek(line) != '/')
        return HIERARCHY_NONE;
    // A zombie's cgroup may have been removed. That is no move.
    const struct slice removed = SLICE(" (deleted)");
    if (cursor_at_end(&controllers) && slice_ends_with(cursor_rest(line), removed))
        line->end -= removed.size;
    return hierarchy_of(controllers);
}

int cgroup_parse(struct slice input, struct slice *path, struct parse_error *error)
{
    struct cursor c = cursor_text(input, 0);
    enum hierarchy best = HIERARCHY_NONE;
    struct slice best_path = {input.data, 0};
    /*@ loop invariant sound(c) && readable(best_path);
        loop assigns c.at, line, best, best_path;
        loop variant c.end - c.at; */
    for (struct cursor line; cursor_filled_line(&c, &line);) {
        enum hierarchy hierarchy = read_hierarchy(&line);
        if (hierarchy == HIERARCHY_NONE)
            return cursor_fail(&line, "hierarchy", error);
        if (hierarchy > best) {
            best = hierarchy;
            best_path = cursor_rest(&line);
        }
    }
    *path = best_path;
    return 0;
}

/*@ requires sound(*path);
    assigns path->at, path->end;
    ensures sound(*path); */
static void trim_slashes(struct cursor *path)
{
    /*@ loop invariant sound(*path);
        loop assigns path->at, path->end;
        loop variant path->end - path->at; */
    while (cursor_char(path, '/') || cursor_last_char(path, '/'))
        continue;
}

bool cgroup_is_under(struct slice input, struct slice path)
{
    struct cursor c = cursor_text(input, 0);
    struct cursor ancestor = cursor_of(path);
    trim_slashes(&ancestor);
    /*@ loop invariant sound(c);
        loop assigns c.at, line;
        loop variant c.end - c.at; */
    for (struct cursor line; cursor_filled_line(&c, &line);) {
        if (read_hierarchy(&line) == HIERARCHY_NONE)
            continue;
        trim_slashes(&line);
        if (cursor_at_end(&ancestor) || (cursor_literal(&line, cursor_rest(&ancestor)) &&
                                         (cursor_at_end(&line) || cursor_char(&line, '/'))))
            return true;
    }
    return false;
}
