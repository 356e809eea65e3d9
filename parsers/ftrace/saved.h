// The kernel's tables of what events only refer to: printk_formats, saved_cmdlines and saved_tgids.
// Each iterator passes over lines that it cannot read, and is false at the end.
#pragma once

#include "parsers/cursor.h"

// The text is as the file has it, with newlines, tabs and quotes escaped.
/*@ requires sound(*text);
    assigns text->at, *address, *escaped;
    ensures sound(*text);
    ensures \result ==> \old(text->at) < text->at && readable(*escaped); */
bool printk_formats_next(struct cursor *text, uint64_t *address, struct slice *escaped);

// `text` has room for the input. Returns the size written.
/*@ requires readable(escaped) && \valid(text + (0 .. escaped.size - 1));
    assigns text[0 .. escaped.size - 1];
    ensures \result <= escaped.size && \initialized(text + (0 .. \result - 1)); */
size_t printk_format_unescape(struct slice escaped, char *text);

/*@ requires sound(*text);
    assigns *text, *tid, *name;
    ensures advanced(\old(*text), *text);
    ensures \result ==> \old(text->at) < text->at; */
bool saved_cmdlines_next(struct cursor *text, int32_t *tid, struct slice *name);

/*@ requires sound(*text);
    assigns text->at, *tid, *tgid;
    ensures sound(*text);
    ensures \result ==> \old(text->at) < text->at; */
bool saved_tgids_next(struct cursor *text, int32_t *tid, int32_t *tgid);
