// What each key does in `proctape top`. The letters are those of top and atop where they have one.
#pragma once

#include "report/top/top.h"

// Other keys are their byte, with '\n' for Enter and '\b' for Backspace.
enum top_key {
    TOP_KEY_ESCAPE = 0x1b,
    TOP_KEY_NONE = 0x100,
    TOP_KEY_HANGUP,
    TOP_KEY_UP,
    TOP_KEY_DOWN,
    TOP_KEY_LEFT,
    TOP_KEY_RIGHT,
    TOP_KEY_PAGE_UP,
    TOP_KEY_PAGE_DOWN,
    TOP_KEY_HOME,
    TOP_KEY_END,
};

#define MAX_KEYS_OF_BINDING 8

struct key_binding {
    const char *names; // NULL ends the table
    const char *help;
    int (*act)(struct top *top, int key);
    int keys[MAX_KEYS_OF_BINDING];
};

extern const struct key_binding key_bindings[];

MUST_CHECK int top_press(struct top *top, int key);
