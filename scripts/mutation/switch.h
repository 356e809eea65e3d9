// What the rewritten source of ./dev mutate calls in place of its operators.
//
// FLIP_ID in the environment names the one operator that is flipped. With FLIP_MARKS, each operator
// notes in that file, at its id, whether a flip could have mattered.
#pragma once

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wpedantic"
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wsign-conversion"

// As in flips.py.
enum {
    FLIP_MARK_BYTES = 1 << 20,
    FLIP_REACHED = 1,
    FLIP_MAY_DIFFER = 2,
    FLIP_DIFFERS = 4
};

// A chain of && and || so far: its last run of && is false, or true, or the whole is true.
enum {
    FLIP_FALSE,
    FLIP_TRUE,
    FLIP_SETTLED,
    FLIP_NEEDS_TERM
};

#define FLIP_SHARED __attribute__((weak, visibility("hidden")))
#define FLIP_FUNCTION FLIP_SHARED __attribute__((no_sanitize("address", "undefined")))

FLIP_SHARED unsigned long flip_chosen;
FLIP_SHARED unsigned char *flip_marks;

FLIP_FUNCTION int flip_is_on(unsigned id, int mark);
FLIP_FUNCTION int flip_step(unsigned id, int is_or, int chain);
FLIP_FUNCTION int flip_term(unsigned id, int is_or, int term);

__attribute__((constructor)) static void flip_start(void)
{
    const char *id = getenv("FLIP_ID");
    const char *path = getenv("FLIP_MARKS");
    flip_chosen = id ? strtoul(id, NULL, 10) : 0;
    int fd = path && !flip_marks ? open(path, O_RDWR) : -1;
    if (fd < 0)
        return;
    void *marks = mmap(NULL, FLIP_MARK_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    flip_marks = marks == MAP_FAILED ? NULL : marks;
    close(fd);
}

int flip_is_on(unsigned id, int mark)
{
    if (flip_marks)
        flip_marks[id % FLIP_MARK_BYTES] |= FLIP_REACHED | mark;
    return id == flip_chosen;
}

int flip_step(unsigned id, int is_or, int chain)
{
    if (chain == FLIP_SETTLED)
        return chain;
    if (is_or != flip_is_on(id, FLIP_MAY_DIFFER))
        return chain == FLIP_TRUE ? FLIP_SETTLED : FLIP_NEEDS_TERM;
    return chain == FLIP_TRUE ? FLIP_NEEDS_TERM : FLIP_FALSE;
}

int flip_term(unsigned id, int is_or, int term)
{
    flip_is_on(id, term == is_or ? FLIP_DIFFERS : 0);
    return term;
}

// A flip of && or || regroups its chain, as it would in the text.
#define FLIP_CHAIN(first, rest)                                                                    \
    ({                                                                                             \
        int flip_chain = !!first;                                                                  \
        rest flip_chain != FLIP_FALSE;                                                             \
    })
#define FLIP_LINK(id, is_or, term)                                                                 \
    if ((flip_chain = flip_step(id, is_or, flip_chain)) == FLIP_NEEDS_TERM)                        \
        flip_chain = flip_term(id, is_or, !!term);

#define FLIP_EQUALITY(id, comparison) (comparison != flip_is_on(id, FLIP_DIFFERS))

#define FLIP_BOUND(id, left, written, flipped, right)                                              \
    ({                                                                                             \
        __auto_type flip_l = ((void)0, left);                                                      \
        __auto_type flip_r = ((void)0, right);                                                     \
        flip_is_on(id, flip_l == flip_r ? FLIP_DIFFERS : 0) ? flip_l flipped flip_r                \
                                                            : flip_l written flip_r;               \
    })

// Pointers cannot be added, so their difference is left alone.
#define FLIP_IS_POINTER(x) (__builtin_classify_type(x) == __builtin_classify_type((void *)0))
#define FLIP_SUM(id, left, written, flipped, right)                                                \
    ({                                                                                             \
        __auto_type flip_l = ((void)0, left);                                                      \
        __auto_type flip_r = ((void)0, right);                                                     \
        __auto_type flip_n = __builtin_choose_expr(FLIP_IS_POINTER(flip_r), 0, flip_r);            \
        __builtin_choose_expr(FLIP_IS_POINTER(flip_r), flip_l written flip_r,                      \
                              flip_is_on(id, flip_n != 0 ? FLIP_DIFFERS : 0)                       \
                                  ? flip_l flipped flip_n                                          \
                                  : flip_l written flip_n);                                        \
    })
