// What happened, written down by subject, for results that last only as long as a callback.
#pragma once

#include "tests/unit/scenes/statement.h"

// The facts that follow are of this subject.
PRINTF_LIKE(1, 2) void facts_about(const char *format, ...);

// A key must outlast the scene.
void fact_number(const char *key, int64_t value);
void fact_optional(const char *key, bool known, int64_t value);
void fact_text(const char *key, struct slice text);

// Begins a list if there is none, and adds an item to it, after a comma.
void fact_list(const char *key);
PRINTF_LIKE(2, 3) void fact_add(const char *key, const char *format, ...);

// The key is the member's name.
#define FACT(object, member) fact_number(#member, (int64_t)(object)->member)
#define FACT_TEXT(object, member) fact_text(#member, (object)->member)
#define FACT_BUFFER(object, member) fact_text(#member, buffer_slice(&(object)->member))

// Holds the statement to the subject's facts, and to `exists`.
void facts_expect(struct slice subject);
void facts_forget(void);

// The verb `of SUBJECT`.
void facts_check(void);
