// What it takes to read pages: their layout, the formats by id, and the kernel's constant strings.
#pragma once

#include "base/buffer.h"
#include "base/idmap.h"
#include "parsers/ftrace/record.h"

struct catalog_entry {
    struct buffer format;
    const struct event_type *likely_type;
    uint64_t trace_level;
    struct record_plan *plan; // made when the first record needs it
};

#define CATALOG_SHORTCUTS 256

// Starts zeroed.
struct catalog {
    bool has_layout;
    struct page_layout layout;
    struct idmap formats;                                   // struct catalog_entry, by id
    struct idmap strings;                                   // by address
    const struct record_plan *shortcuts[CATALOG_SHORTCUTS]; // the last used, by the id's low bits
};

// Leaves it empty.
void catalog_clear(struct catalog *catalog);

// Each takes a file that is known to parse.
void catalog_set_layout(struct catalog *catalog, struct slice header_page, bool big_endian);
MUST_CHECK int catalog_add_format(struct catalog *catalog, struct slice format,
                                  const struct event_type *likely_type, uint64_t trace_level);
MUST_CHECK int catalog_set_strings(struct catalog *catalog, struct slice printk_formats);

MUST_CHECK int catalog_fill_shortcut(struct catalog *catalog, uint16_t id);

// -ENOENT if there is no format with this id.
MUST_CHECK static inline int catalog_plan(struct catalog *catalog, uint16_t id,
                                          const struct record_plan **out)
{
    const struct record_plan **shortcut = &catalog->shortcuts[id % CATALOG_SHORTCUTS];
    int result = *shortcut && (*shortcut)->id == id ? 0 : catalog_fill_shortcut(catalog, id);
    if (result >= 0)
        *out = *shortcut;
    return result;
}

// Turns each address that printk_formats lists into its text.
void catalog_resolve(const struct catalog *catalog, struct event *event);
