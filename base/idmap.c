// An AVL tree whose nodes are also linked in order. A large one has a table of shortcuts too, since
// each level of the tree is a cache miss.
#include "base/idmap.h"

#include "base/macros.h"

#include <stdbool.h>
#include <stdlib.h>

struct idmap_node {
    struct idmap_node *child[2];
    struct idmap_node *next;
    uint64_t id;
    int height;
    _Alignas(uint64_t) char value[];
};

// A node whose place another has taken is found through the tree.
struct idmap_shortcuts {
    unsigned size_log;
    struct idmap_node *nodes[];
};

#define FIRST_SHORTCUTS_LOG 6

// An AVL tree of 2^64 nodes is lower than this.
#define MAX_HEIGHT 96
#define PREFETCH_STEP 32

// The links followed from the root towards an id, and the nearest node below that id.
struct descent {
    struct idmap_node **links[MAX_HEIGHT];
    size_t depth;
    struct idmap_node *before;
};

static struct idmap_node *node_of(const void *value)
{
    return (struct idmap_node *)((const char *)value - offsetof(struct idmap_node, value));
}

static void *value_of(struct idmap_node *node)
{
    return node ? node->value : NULL;
}

static int height_of(const struct idmap_node *node)
{
    return node ? node->height : 0;
}

static void measure(struct idmap_node *node)
{
    node->height = 1 + MAX(height_of(node->child[0]), height_of(node->child[1]));
}

static void lift_child(struct idmap_node **link, int side)
{
    struct idmap_node *node = *link;
    struct idmap_node *child = node->child[side];
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the taller side has a node
    node->child[side] = child->child[!side];
    child->child[!side] = node;
    measure(node);
    measure(child);
    *link = child;
}

static void rebalance(struct descent *descent)
{
    while (descent->depth > 0) {
        struct idmap_node **link = descent->links[--descent->depth];
        struct idmap_node *node = *link;
        int side = height_of(node->child[1]) > height_of(node->child[0]);
        struct idmap_node *taller = node->child[side];
        measure(node);
        if (!taller || taller->height - height_of(node->child[!side]) < 2)
            continue;
        if (height_of(taller->child[!side]) > height_of(taller->child[side]))
            lift_child(&node->child[side], !side);
        lift_child(link, side);
    }
}

// Returns the link that holds `id`, or would.
static struct idmap_node **descend(struct idmap *map, uint64_t id, struct descent *descent)
{
    struct idmap_node **link = &map->root;
    descent->depth = 0;
    descent->before = NULL;
    while (*link && (*link)->id != id) {
        descent->links[descent->depth++] = link;
        if ((*link)->id < id)
            descent->before = *link;
        link = &(*link)->child[(*link)->id < id];
    }
    return link;
}

static struct idmap_node **shortcut_to(struct idmap_shortcuts *shortcuts, uint64_t id)
{
    return &shortcuts->nodes[id * 0x9e3779b97f4a7c15 >> (64 - shortcuts->size_log)];
}

// Keeps the table at most half full.
static bool reserve_shortcut(struct idmap *map)
{
    unsigned size_log = map->shortcuts ? map->shortcuts->size_log + 1 : FIRST_SHORTCUTS_LOG;
    if (map->count < BIT(size_log) / 4)
        return true;
    struct idmap_shortcuts *larger =
        calloc(1, sizeof *larger + (sizeof(struct idmap_node *) << size_log));
    if (!larger)
        return false;
    larger->size_log = size_log;
    for (struct idmap_node *node = map->first; node; node = node->next)
        *shortcut_to(larger, node->id) = node;
    free(map->shortcuts);
    map->shortcuts = larger;
    return true;
}

static void drop_shortcut(struct idmap *map, const struct idmap_node *node)
{
    if (map->count == 0) {
        free(map->shortcuts);
        map->shortcuts = NULL;
    } else if (map->shortcuts && *shortcut_to(map->shortcuts, node->id) == node) {
        *shortcut_to(map->shortcuts, node->id) = NULL;
    }
}

void *idmap_find(const struct idmap *map, uint64_t id)
{
    struct idmap_node *node = map->shortcuts ? *shortcut_to(map->shortcuts, id) : NULL;
    if (!node || node->id != id)
        node = map->root;
    while (node && node->id != id)
        node = node->child[node->id < id];
    return value_of(node);
}

void *idmap_obtain(struct idmap *map, uint64_t id, size_t size)
{
    void *found = idmap_find(map, id);
    if (found)
        return found;

    struct idmap_node *node = reserve_shortcut(map) ? calloc(1, sizeof *node + size) : NULL;
    if (!node)
        return NULL;
    if (map->shortcuts)
        *shortcut_to(map->shortcuts, id) = node;
    struct descent descent;
    struct idmap_node **link = descend(map, id, &descent);
    struct idmap_node **in_order = descent.before ? &descent.before->next : &map->first;
    node->id = id;
    node->height = 1;
    node->next = *in_order;
    *in_order = node;
    *link = node;
    map->count++;
    rebalance(&descent);
    return node->value;
}

void idmap_remove(struct idmap *map, void *value)
{
    struct descent descent;
    struct idmap_node *node = node_of(value);
    struct idmap_node **link = descend(map, node->id, &descent);

    if (node->child[0]) {
        // The greatest node of the left side takes this one's place.
        size_t depth = descent.depth;
        struct idmap_node **greatest = &node->child[0];
        descent.links[descent.depth++] = link;
        for (; (*greatest)->child[1]; greatest = &(*greatest)->child[1])
            descent.links[descent.depth++] = greatest;
        struct idmap_node *heir = *greatest;
        *greatest = heir->child[0];
        heir->child[0] = node->child[0];
        heir->child[1] = node->child[1];
        *link = heir;
        descent.links[depth + 1] = &heir->child[0];
        descent.before = heir;
    } else {
        *link = node->child[1];
    }
    *(descent.before ? &descent.before->next : &map->first) = node->next;
    map->count--;
    rebalance(&descent);
    drop_shortcut(map, node);
    free(node);
}

void idmap_clear(struct idmap *map, void (*done)(void *value))
{
    for (struct idmap_node *node = map->first, *next; node; node = next) {
        next = node->next;
        if (done)
            done(node->value);
        free(node);
    }
    free(map->shortcuts);
    *map = (struct idmap){0};
}

void *idmap_first(const struct idmap *map)
{
    return value_of(map->first);
}

void *idmap_next(const void *value)
{
    return value ? value_of(node_of(value)->next) : NULL;
}

void idmap_prefetch_next(const void *value, size_t size)
{
    const char *next = (const char *)node_of(value)->next;
    for (size_t at = 0; next && at < sizeof(struct idmap_node) + size; at += PREFETCH_STEP)
        __builtin_prefetch(next + at);
}

uint64_t idmap_id(const void *value)
{
    return node_of(value)->id;
}
