// Scanners for text that has been through a mail program or a web page, where runs of blanks
// shrink. As with the cursor's own, one that returns false has changed nothing.
#pragma once

#include "parsers/cursor.h"

// A blank in `words` matches any run of blanks.
bool scan_words(struct cursor *c, const char *words);

// Each moves past the first or the last `text`, and gives what came before it.
bool scan_past(struct cursor *c, const char *text, struct cursor *before);
bool scan_past_last(struct cursor *c, const char *text, struct cursor *before);

bool scan_has(struct cursor c, const char *text);

// `words` has one blank between each two.
bool scan_is_one_of(struct slice word, const char *words);

bool scan_pid(struct cursor *c, int32_t *pid);

// Perhaps blanks, then a number and kB, KB or kb. The number is small enough to be made bytes.
bool scan_kb(struct cursor *c, uint64_t *kb);

// The same after the first `key`.
bool scan_kb_after(struct cursor c, const char *key, uint64_t *kb);

// Moves to the start of the next word. The escapes that stand for a newline also end a word.
bool scan_next_word(struct cursor *c);

// Whether the cursor is at the end of a word.
bool scan_word_ends(struct cursor c);

// What is left, without blanks at either end.
struct slice scan_trimmed(struct cursor c);

#define SCAN_MAX_KB ((uint64_t)INT64_MAX / KIB)
