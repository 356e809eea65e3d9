// The statement of a scene that is being played: a verb, bare words, and KEY=VALUE pairs. A verb
// takes some pairs as given and holds others to what happened. One that it leaves is an error.
#pragma once

#include "parsers/cursor.h"
#include "tests/support/unit.h"

// For script.c.
bool statement_read(struct cursor *line);
struct slice statement_verb(void);
void statement_finish(void);
const char *statement_take_complaints(void); // NULL for none
size_t statement_end_scene(void);            // gives the number of checks

PRINTF_LIKE(1, 2) void statement_complain(const char *format, ...);

// Text lasts as long as the scene. It has no NUL and no room after it, so an overread shows.
size_t word_count(void);
struct slice word_text(size_t index);
int64_t word_number(size_t index);
const char *scene_string(struct slice text); // a copy with a NUL

bool is_given(const char *key);
bool is_given_as_none(const char *key);
struct slice given_text(const char *key, struct slice otherwise);
int64_t given_number(const char *key, int64_t otherwise);
// The place of the value among `choices`, which have one blank between each two.
unsigned given_choice(const char *key, const char *choices, unsigned otherwise);

// Each does nothing unless the statement has the key.
void expect_number(const char *key, int64_t actual);
void expect_optional(const char *key, bool known, int64_t actual); // "none" if it is not known
void expect_text(const char *key, struct slice actual);
void expect_choice(const char *key, const char *choices, unsigned actual);

// The key is the member's name.
#define GIVE(object, member)                                                                       \
    ((object)->member =                                                                            \
         (__typeof__((object)->member))given_number(#member, (int64_t)(object)->member))
#define GIVE_TEXT(object, member) ((object)->member = given_text(#member, (object)->member))
#define GIVE_ARRAY(object, member) give_array(#member, (object)->member, sizeof((object)->member))
void give_array(const char *key, char *array, size_t size);

#define EXPECT(object, member) expect_number(#member, (int64_t)(object)->member)
#define EXPECT_TEXT(object, member) expect_text(#member, (object)->member)
#define EXPECT_BUFFER(object, member) expect_text(#member, buffer_slice(&(object)->member))
#define EXPECT_CHOICE(object, member, choices) expect_choice(#member, choices, (object)->member)
