#include "parsers/logs/scan.h"

bool scan_words(struct cursor *c, const char *words)
{
    struct cursor ahead = *c;
    for (; *words; words++)
        if (*words == ' ' ? !cursor_blanks(&ahead) : !cursor_char(&ahead, *words))
            return false;
    *c = ahead;
    return true;
}

bool scan_past(struct cursor *c, const char *text, struct cursor *before)
{
    struct cursor ahead = *c;
    for (struct cursor skipped; cursor_until(&ahead, text[0], &skipped);) {
        if (cursor_literal(&ahead, slice_of(text + 1))) {
            *before = (struct cursor){c->data, c->at, skipped.end};
            *c = ahead;
            return true;
        }
    }
    return false;
}

bool scan_past_last(struct cursor *c, const char *text, struct cursor *before)
{
    size_t start = c->at;
    bool found = false;
    while (scan_past(c, text, before))
        found = true;
    if (found)
        before->at = start;
    return found;
}

bool scan_has(struct cursor c, const char *text)
{
    struct cursor before;
    return scan_past(&c, text, &before);
}

bool scan_is_one_of(struct slice word, const char *words)
{
    struct cursor rest = cursor_of(slice_of(words));
    for (struct slice one; cursor_word(&rest, &one); cursor_blanks(&rest))
        if (slice_equals(one, word))
            return true;
    return false;
}

bool scan_pid(struct cursor *c, int32_t *pid)
{
    uint64_t value;
    if (!cursor_unsigned(c, INT32_MAX, &value))
        return false;
    *pid = (int32_t)value;
    return true;
}

bool scan_kb(struct cursor *c, uint64_t *kb)
{
    struct cursor ahead = *c;
    uint64_t value;
    cursor_blanks(&ahead);
    if (!cursor_unsigned(&ahead, SCAN_MAX_KB, &value) ||
        !(scan_words(&ahead, "kB") || scan_words(&ahead, "KB") || scan_words(&ahead, "kb")))
        return false;
    *c = ahead;
    *kb = value;
    return true;
}

bool scan_kb_after(struct cursor c, const char *key, uint64_t *kb)
{
    struct cursor before;
    return scan_past(&c, key, &before) && scan_kb(&c, kb);
}

// A newline inside a record is \x0a in /dev/kmsg, #012 to rsyslog and \n in JSON.
static bool skip_separator(struct cursor *c)
{
    int next = cursor_peek(c);
    if (next == '\\' || next == '#')
        return scan_words(c, "\\x0a") || scan_words(c, "#012") || scan_words(c, "\\n");
    return cursor_blanks(c);
}

bool scan_word_ends(struct cursor c)
{
    return cursor_at_end(&c) || skip_separator(&c);
}

bool scan_next_word(struct cursor *c)
{
    struct cursor ahead = *c;
    // A prefix may touch its message: <3>Killed, [1.5]Killed.
    while (!skip_separator(&ahead) && !cursor_char(&ahead, '>') && !cursor_char(&ahead, ']'))
        if (!cursor_skip(&ahead, 1))
            return false;
    while (skip_separator(&ahead))
        continue;
    if (cursor_at_end(&ahead))
        return false;
    *c = ahead;
    return true;
}

struct slice scan_trimmed(struct cursor c)
{
    cursor_blanks(&c);
    while (cursor_last_char(&c, ' ') || cursor_last_char(&c, '\t'))
        continue;
    return cursor_rest(&c);
}
