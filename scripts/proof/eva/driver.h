// What the drivers call parsers with, and how they check the results.
#pragma once

#include "parsers/cursor.h"

// Each read gives any value.
extern volatile uint64_t any;

// Of any length and content.
struct slice any_text(void);
struct cursor any_cursor(void);

// As large as a process's address space. Eva takes an array that is never defined to hold anything.
#define ANY_TEXT_BYTES (sizeof(size_t) == 8 ? 1ULL << 56 : INT32_MAX)

// For a text that is written. WP proves which part of it is.
extern char room[ANY_TEXT_BYTES];

// Gives every byte any value. A pointer has to be set afterwards.
void set_to_any(void *bytes, size_t size);
#define ANY(type, name)                                                                            \
    type name;                                                                                     \
    set_to_any(&name, sizeof name)

// The proof fails unless every byte has been written. Structures have no padding here.
void must_be_set(const void *bytes, size_t size);
#define SET(object) must_be_set(&(object), sizeof(object))

// In what follows, the call finds `out` and `error` unwritten.

#define RETURNS(type, call)                                                                        \
    {                                                                                              \
        type out = (call);                                                                         \
        SET(out);                                                                                  \
    }

#define SETS_IF_TRUE(type, call)                                                                   \
    {                                                                                              \
        type out;                                                                                  \
        if (call)                                                                                  \
            SET(out);                                                                              \
    }

// The call moves the cursor `c`.
#define READS(type, call)                                                                          \
    {                                                                                              \
        struct cursor c = any_cursor();                                                            \
        SETS_IF_TRUE(type, call);                                                                  \
        SET(c);                                                                                    \
    }

// An error sets `error`, and a result of `least` or more sets `out`.
#define SETS_FROM(least, type, call)                                                               \
    {                                                                                              \
        type out;                                                                                  \
        struct parse_error error;                                                                  \
        int result = (call);                                                                       \
        if (result < 0)                                                                            \
            SET(error);                                                                            \
        else if (result >= (least))                                                                \
            SET(out);                                                                              \
    }

#define PARSES(type, parser) SETS_FROM(0, type, parser(any_text(), &out, &error))

#define ITERATES(type, iterator)                                                                   \
    {                                                                                              \
        size_t offset = any;                                                                       \
        SETS_FROM(1, type, iterator(any_text(), &offset, &out, &error));                           \
        SET(offset);                                                                               \
    }
