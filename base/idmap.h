// Values by number, in ascending order. It is a balanced tree, not a hash table, so output never
// depends on a hash and no choice of ids can slow it down. A value never moves.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct idmap_node;
struct idmap_shortcuts;

// Starts zeroed.
struct idmap {
    struct idmap_node *root;
    struct idmap_node *first;
    size_t count;
    struct idmap_shortcuts *shortcuts; // NULL while it is small
};

void *idmap_find(const struct idmap *map, uint64_t id);

// Finds the value, or adds a zeroed one of `size` bytes. NULL when out of memory.
void *idmap_obtain(struct idmap *map, uint64_t id, size_t size);

// Frees the value.
void idmap_remove(struct idmap *map, void *value);

// Frees every value, after `done` on it unless that is NULL.
void idmap_clear(struct idmap *map, void (*done)(void *value));

void *idmap_first(const struct idmap *map);
void *idmap_next(const void *value); // NULL after the last, and for NULL
uint64_t idmap_id(const void *value);
// Asks the CPU to fetch the next value, of `size` bytes, into its cache.
void idmap_prefetch_next(const void *value, size_t size);

// The body may remove the value it is given.
// NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name cannot be parenthesised
#define IDMAP_FOR_EACH(type, value, map)                                                           \
    for (type *value = (map)->count ? idmap_first(map) : NULL, *value##_next;                      \
         value && (value##_next = idmap_next(value), 1); value = value##_next)
// NOLINTEND(bugprone-macro-parentheses)
