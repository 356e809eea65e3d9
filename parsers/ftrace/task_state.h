// sched_switch's prev_state. Its bits have moved between kernels and text has only its letters, so
// a state is held as a set of letters: bit N stands for TASK_STATE_LETTERS[N], and none for R.
#pragma once

#include "parsers/cursor.h"

// The last says that the task was preempted.
#define TASK_STATE_LETTERS "SDTtXZxKWPNIn+"
#define TASK_STATE_LETTER_COUNT (sizeof(TASK_STATE_LETTERS) - 1)
#define TASK_STATE_BITS 16

// For each value of each hexadecimal digit of one kernel's prev_state, the set that it stands for.
struct task_state_bits {
    uint16_t letters[TASK_STATE_BITS / 4][16];
};

// Reads the table in sched_switch's "print fmt". Without one, the bits are those of Linux 4.14 on.
/*@ requires readable(print_format);
    assigns \nothing; */
struct task_state_bits task_state_bits_parse(struct slice print_format);

/*@ assigns \nothing; */
uint64_t task_state_from_bits(const struct task_state_bits *bits, uint64_t prev_state);

// "R", "R+", "S", "D|K".
/*@ requires sound(*text);
    assigns text->at, *state;
    ensures advanced(\old(*text), *text); */
bool task_state_parse(struct cursor *text, uint64_t *state);

struct task_state_text {
    char text[2 * TASK_STATE_LETTER_COUNT];
};

/*@ assigns \nothing; */
struct task_state_text task_state_format(uint64_t state);
