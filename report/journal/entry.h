// What a journal's blocks are made of. They never leave the process, so the layout is the host's.
#pragma once

#include <stdint.h>

enum entry_type {
    ENTRY_INSTANT,  // `value` is the time since the last
    ENTRY_REALTIME, // `value` is the change of the wall clock's distance from that time
    ENTRY_ROW,      // the next entries are of the row whose id is `value`
    ENTRY_FIELD,    // `value` is the change of field `index`
    ENTRY_TEXT,     // `value` bytes of text `index` follow
    ENTRY_GONE,
};

// Differences wrap around. They compress better than values do.
struct __attribute__((packed)) entry {
    uint8_t type;
    uint8_t index;
    uint64_t value;
};
