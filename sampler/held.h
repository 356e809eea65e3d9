// The descriptors that stay open between samples, and how many of them there may be.
#pragma once

#include "base/buffer.h"

#define NOT_HELD (-1)

// Starts zeroed, and then admits none.
struct held_descriptors {
    uint64_t count;
    uint64_t most;
    uint64_t for_late_reads; // so many more may be open, in reads that were left waiting
    LIST(uint8_t) bits;      // by descriptor
};

// Admits up to `count`, and raises our limit on descriptors as far as that needs.
void held_allow(struct held_descriptors *held, uint64_t count);
void held_done(struct held_descriptors *held);

// False if `fd` may not stay open.
bool held_add(struct held_descriptors *held, int fd);
bool held_contains(const struct held_descriptors *held, int fd);

// Closes `*fd`, unless it is NOT_HELD, and makes it that.
void held_release(struct held_descriptors *held, int *fd);
