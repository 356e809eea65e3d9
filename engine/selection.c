#include "engine/selection.h"

#include "base/name_match.h"
#include "parsers/cgroup_memory.h"
#include "parsers/cursor.h"

#include <stdio.h>

static bool next_word(struct cursor *words, struct cursor *word)
{
    struct slice rest = cursor_rest(words);
    const char *end = memmem(rest.data, rest.size, ", ", 2);
    cursor_take(words, end ? (size_t)(end - rest.data) : rest.size, word);
    cursor_literal(words, SLICE(", "));
    return rest.size > 0;
}

bool selection_follows_forks(const struct manifest *manifest)
{
    struct cursor words = cursor_of(slice_of(manifest->selection));
    for (struct cursor word; next_word(&words, &word);)
        if (cursor_literal(&word, SLICE("command ")) || cursor_literal(&word, SLICE("cgroup ")))
            return true;
    return false;
}

static bool lists_pid(struct cursor list, int32_t pid)
{
    for (uint64_t listed; cursor_unsigned(&list, INT32_MAX, &listed); cursor_space(&list)) {
        if (listed == (uint64_t)pid)
            return true;
        cursor_char(&list, ',');
    }
    return false;
}

static bool matches_glob(struct slice glob, struct slice name, struct slice arguments)
{
    char text[MANIFEST_LIST_SIZE];
    snprintf(text, sizeof text, "%.*s", (int)glob.size, glob.data);
    return name_matches(text, name, arguments);
}

static bool is_under(struct slice cgroup, struct cursor top)
{
    struct slice rest;
    return cgroup.size > 0 && cgroup_path_is_within(cgroup, cursor_rest(&top), &rest);
}

bool selection_names_task(const struct manifest *manifest, int32_t pid, int32_t ppid,
                          struct slice name, struct slice arguments, struct slice cgroup)
{
    struct cursor words = cursor_of(slice_of(manifest->selection));
    bool is_ours = ppid > 0 && (uint64_t)ppid == manifest->recorder_pid; // it adopts orphans too
    for (struct cursor word; next_word(&words, &word);) {
        // A pid list may itself hold the separator.
        cursor_literal(&word, SLICE("pid "));
        if (lists_pid(word, pid) || (cursor_literal(&word, SLICE("command ")) && is_ours))
            return true;
        if (cursor_literal(&word, SLICE("name "))
                ? matches_glob(cursor_rest(&word), name, arguments)
                : cursor_literal(&word, SLICE("cgroup ")) && is_under(cgroup, word))
            return true;
    }
    return false;
}
