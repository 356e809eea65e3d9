#include "parsers/logs/scan.h"

bool scan_words(struct cursor *c, struct slice words)
{
    struct cursor ahead = *c;
    /*@ loop invariant i <= words.size && stepped(*c, ahead, i);
        loop assigns i, ahead.at;
        loop variant words.size - i; */
    for (size_t i = 0; i < words.size; i++)
        if (words.data[i] == ' ' ? !cursor_blanks(&ahead) : !cursor_char(&ahead, words.data[i]))
            return false;
    c->at = ahead.at;
    return true;
}

bool scan_past(struct cursor *c, struct slice text, struct cursor *before)
{
    if (text.size == 0)
        return false;
    struct cursor ahead = *c;
    struct cursor skipped;
    /*@ loop invariant advanced(*c, ahead);
        loop assigns ahead.at, skipped;
        loop variant ahead.end - ahead.at; */
    while (cursor_until(&ahead, text.data[0], &skipped)) {
        if (cursor_literal(&ahead, (struct slice){text.data + 1, text.size - 1})) {
            *before = (struct cursor){c->data, c->at, skipped.end};
            c->at = ahead.at;
            return true;
        }
    }
    return false;
}

bool scan_past_last(struct cursor *c, struct slice text, struct cursor *before)
{
    size_t start = c->at;
    bool found = false;
    /*@ loop invariant stepped(\at(*c, Pre), *c, found);
        loop invariant found ==> passed(*before, \at(*c, Pre), *c);
        loop assigns c->at, *before, found;
        loop variant c->end - c->at; */
    while (scan_past(c, text, before))
        found = true;
    if (found)
        before->at = start;
    return found;
}

bool scan_has(struct cursor c, struct slice text)
{
    struct cursor before;
    return scan_past(&c, text, &before);
}

bool scan_is_one_of(struct slice word, struct slice words)
{
    struct cursor rest = cursor_of(words);
    struct slice one;
    if (!scan_has(rest, word))
        return false;
    /*@ loop invariant sound(rest);
        loop assigns rest.at, one;
        loop variant rest.end - rest.at; */
    for (; cursor_word(&rest, &one); cursor_blanks(&rest))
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
        !(scan_words(&ahead, SLICE("kB")) || scan_words(&ahead, SLICE("KB")) ||
          scan_words(&ahead, SLICE("kb"))))
        return false;
    c->at = ahead.at;
    *kb = value;
    return true;
}

bool scan_kb_after(struct cursor c, struct slice key, uint64_t *kb)
{
    struct cursor before;
    return scan_past(&c, key, &before) && scan_kb(&c, kb);
}

// A newline inside a record is \x0a in /dev/kmsg, #012 to rsyslog and \n in JSON.
/*@ requires sound(*c);
    assigns c->at;
    ensures stepped(\old(*c), *c, \result); */
static bool skip_separator(struct cursor *c)
{
    int next = cursor_peek(c);
    if (next == '\\' || next == '#')
        return scan_words(c, SLICE("\\x0a")) || scan_words(c, SLICE("#012")) ||
               scan_words(c, SLICE("\\n"));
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
    /*@ loop invariant advanced(*c, ahead);
        loop assigns ahead.at;
        loop variant ahead.end - ahead.at; */
    while (!skip_separator(&ahead) && !cursor_char(&ahead, '>') && !cursor_char(&ahead, ']'))
        if (!cursor_skip(&ahead, 1))
            return false;
    /*@ loop invariant stepped(*c, ahead, 1);
        loop assigns ahead.at;
        loop variant ahead.end - ahead.at; */
    while (skip_separator(&ahead))
        continue;
    if (cursor_at_end(&ahead))
        return false;
    c->at = ahead.at;
    return true;
}

struct slice scan_trimmed(struct cursor c)
{
    cursor_blanks(&c);
    /*@ loop invariant within(c, \at(c, Pre));
        loop assigns c.end;
        loop variant c.end; */
    while (cursor_last_char(&c, ' ') || cursor_last_char(&c, '\t'))
        continue;
    return cursor_rest(&c);
}
