// Most verbs hand their first word to one parser. "is" then has all that it gave, as words, or
// "no".
#pragma once

#include "base/buffer.h"
#include "parsers/logs/log_time.h"
#include "tests/unit/scenes/script.h"
#include "tests/unit/scenes/statement.h"

extern const struct verb line_verbs[];
extern const struct verb kill_verbs[];
extern const struct verb table_verbs[];
extern const struct verb event_verbs[];
extern const struct verb trace_file_verbs[];
extern const struct verb proc_file_verbs[];

void forget_tables(void);

static inline struct cursor first_word(void)
{
    return cursor_of(word_text(0));
}

// Each adds a word, or nothing for what is empty, zero or false.
PRINTF_LIKE(1, 2) void say(const char *format, ...);
void say_text(const char *key, struct slice text);
void say_number(const char *key, int64_t number);
void say_flag(const char *key, bool is_set);
void say_choice(const char *choices, unsigned place);
void say_seconds(const char *key, uint64_t ns);
void say_time(const struct log_time *time);

// KEY=VALUE for each bit of `present`.
void say_figures(const char *keys, uint32_t present, const void *values);

#define SAY_TEXT(object, member) say_text(#member, (object)->member)
#define SAY_NUMBER(object, member) say_number(#member, (int64_t)(object)->member)
#define SAY_FLAG(object, member) say_flag(#member, (object)->member)

// Holds the key to what has been said since the last call.
void expect_said(const char *key);
void expect_parsed(bool has_parsed);
void expect_result(int result, const struct parse_error *error); // "bad FIELD" for a failure
void forget_said(void);
