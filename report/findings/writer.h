// What the files of findings/ write their sentences with. The first error sticks.
#pragma once

#include "report/summary/summary.h"
#include "report/words.h"

struct finding_writer {
    struct summary *summary;
    const struct history *history;
    struct finding *finding; // the one being written; NULL after an error
    int error;
};

void finding_keep_error(struct finding_writer *writer, int result);

void finding_begin(struct finding_writer *writer, enum finding_kind kind);
void finding_set_time(struct finding_writer *writer, uint64_t ts_ns);
void finding_set_subject(struct finding_writer *writer, const struct subject *subject);

// Adds to the text. Arguments may be strangers' text, through SHOWN.
PRINTF_LIKE(2, 3) void finding_say(struct finding_writer *writer, const char *format, ...);

// To begin a sentence with.
void finding_say_subject(struct finding_writer *writer, const struct subject *subject);

// These add words to the command: ours as they are, or one of a stranger's, quoted.
PRINTF_LIKE(2, 3) void finding_suggest(struct finding_writer *writer, const char *format, ...);
void finding_suggest_word(struct finding_writer *writer, struct slice word);

void finding_suggest_time(struct finding_writer *writer, const char *option, uint64_t ts_ns);
void finding_suggest_largest_files(struct finding_writer *writer, struct slice mount);

// "proctape COMMAND INPUT...". False, with nothing added, if the input cannot be read again.
bool finding_suggest_on_input(struct finding_writer *writer, const char *command);

// The same for `top`, at the last sample at or before a time.
bool finding_suggest_moment(struct finding_writer *writer, uint64_t ts_ns);
