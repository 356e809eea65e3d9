// Scanners for text that has been through a mail program or a web page, where runs of blanks
// shrink. As with the cursor's own, one that returns false has changed nothing.
#pragma once

#include "parsers/cursor.h"

#define SCAN_MAX_KB ((uint64_t)INT64_MAX / KIB)

// A blank in `words` matches any run of blanks.
/*@ requires sound(*c) && readable(words);
    assigns c->at;
    ensures advanced(\old(*c), *c);
    ensures c->at > \old(c->at) <==> \result != 0 && words.size > 0; */
bool scan_words(struct cursor *c, struct slice words);

// Each moves past the first or the last `text`, and gives what came before it. An empty text is
// never found.
/*@ requires sound(*c) && readable(text);
    assigns c->at, *before;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> passed(*before, \old(*c), *c) && before->end < c->at;
    ensures !\result ==> *before == \old(*before); */
bool scan_past(struct cursor *c, struct slice text, struct cursor *before);

/*@ requires sound(*c) && readable(text);
    assigns c->at, *before;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> passed(*before, \old(*c), *c); */
bool scan_past_last(struct cursor *c, struct slice text, struct cursor *before);

/*@ requires sound(c) && readable(text);
    assigns \nothing; */
bool scan_has(struct cursor c, struct slice text);

// `words` has one blank between each two.
/*@ requires readable(word) && readable(words);
    assigns \nothing; */
bool scan_is_one_of(struct slice word, struct slice words);

/*@ requires sound(*c);
    assigns c->at, *pid;
    ensures stepped(\old(*c), *c, \result); */
bool scan_pid(struct cursor *c, int32_t *pid);

// Perhaps blanks, then a number and kB, KB or kb. The number is small enough to be made bytes.
/*@ requires sound(*c);
    assigns c->at, *kb;
    ensures stepped(\old(*c), *c, \result);
    ensures \result ==> *kb <= SCAN_MAX_KB; */
bool scan_kb(struct cursor *c, uint64_t *kb);

// The same after the first `key`.
/*@ requires sound(c) && readable(key);
    assigns *kb;
    ensures \result ==> *kb <= SCAN_MAX_KB; */
bool scan_kb_after(struct cursor c, struct slice key, uint64_t *kb);

// Moves to the start of the next word. The escapes that stand for a newline also end a word.
/*@ requires sound(*c);
    assigns c->at;
    ensures stepped(\old(*c), *c, \result); */
bool scan_next_word(struct cursor *c);

// Whether the cursor is at the end of a word.
/*@ requires sound(c);
    assigns \nothing; */
bool scan_word_ends(struct cursor c);

// What is left, without blanks at either end.
/*@ requires sound(c);
    assigns \nothing;
    ensures readable(\result) && \result.size <= c.end - c.at; */
struct slice scan_trimmed(struct cursor c);
