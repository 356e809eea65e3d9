#include "sampler/sources/cgroup_tree.h"

#include "base/input_limits.h"
#include "base/io.h"
#include "parsers/cgroup_memory.h"
#include "sampler/sources/source_frame.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define CHILD_EVENTS (IN_CREATE | IN_DELETE | IN_MOVE)
#define MOST_READS 256 // of events, before the rest waits for the next turn

void cgroup_tree_start(struct cgroup_tree *tree, struct held_descriptors *held)
{
    tree->held = held;
    if (tree->mount.is_live)
        tree->inotify_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
}

static void release_node(struct cgroup_tree *tree, struct cgroup_node *node)
{
    for (size_t i = 0; i < CGROUP_MOST_HELD; i++)
        held_release(tree->held, &node->held[i]);
    buffer_done(&node->folder);
    buffer_done(&node->kept);
}

void cgroup_tree_done(struct cgroup_tree *tree)
{
    IDMAP_FOR_EACH (struct cgroup_node, node, &tree->nodes)
        release_node(tree, node);
    idmap_clear(&tree->nodes, NULL);
    idmap_clear(&tree->by_folder, NULL);
    idmap_clear(&tree->by_watch, NULL);
    fd_close(&tree->inotify_fd);
    free(tree->removed.items);
    buffer_done(&tree->scratch);
    cgroup_mount_done(&tree->mount);
}

// Seeded with an address, so that nobody can choose two names that collide.
static uint64_t folder_key(const struct cgroup_tree *tree, struct slice folder)
{
    return XXH3_64bits_withSeed(folder.data, folder.size, (uintptr_t)tree);
}

static struct cgroup_node *look_up(const struct idmap *index, uint64_t key)
{
    struct cgroup_node *const *entry = idmap_find(index, key);
    return entry ? *entry : NULL;
}

static int enter(struct idmap *index, uint64_t key, struct cgroup_node *node)
{
    struct cgroup_node **entry = idmap_obtain(index, key, sizeof(struct cgroup_node *));
    if (entry)
        *entry = node;
    return entry ? 0 : -ENOMEM;
}

static bool strike(struct idmap *index, uint64_t key, const struct cgroup_node *node)
{
    bool is_listed = look_up(index, key) == node;
    if (is_listed)
        idmap_remove(index, idmap_find(index, key));
    return is_listed;
}

struct cgroup_node *cgroup_tree_find(const struct cgroup_tree *tree, struct slice folder)
{
    return look_up(&tree->by_folder, folder_key(tree, folder));
}

// Of a folder that has memory files; the top need have none.
static int read_inode(const struct cgroup_tree *tree, const char *folder, uint64_t *inode)
{
    enum file_kind usage = tree->mount.is_v1 ? FILE_CGROUP_V1_USAGE : FILE_CGROUP_CURRENT;
    char path[PATH_MAX];
    struct stat file;
    if (snprintf(path, sizeof path, "%s/%s", cgroup_folder_relative(folder),
                 file_kinds[usage].name) >= PATH_MAX)
        return -ENAMETOOLONG;
    if (fstatat(tree->mount.fd, path, &file, 0) < 0)
        return -errno;
    // The file is made anew with its controller. A plain file may just have been replaced.
    *strrchr(path, '/') = '\0';
    if (!tree->mount.is_live && fstatat(tree->mount.fd, path, &file, 0) < 0)
        return -errno;
    *inode = file.st_ino;
    return 0;
}

static int watch_node(struct cgroup_tree *tree, struct cgroup_node *node)
{
    char path[PATH_MAX];
    if (tree->inotify_fd >= 0 &&
        snprintf(path, sizeof path, "%s%s", tree->mount.folder.data, node->folder.data) < PATH_MAX)
        node->watch = inotify_add_watch(tree->inotify_fd, path,
                                        CHILD_EVENTS | IN_MODIFY | IN_ATTRIB | IN_ONLYDIR);
    return node->watch < 0 ? 0 : enter(&tree->by_watch, (uint64_t)node->watch, node);
}

// `folder` has a NUL after it. `parent` is NULL for the top. Gives no node for a folder that has no
// memory files.
static int add_node(struct cgroup_tree *tree, struct cgroup_node *parent, struct slice folder,
                    struct cgroup_node **out)
{
    uint64_t inode = 0;
    int result = read_inode(tree, folder.data, &inode);
    *out = NULL;
    if (parent && is_shortage(result))
        parent->needs_listing = true;
    if (parent && (result < 0 || strchr(folder.data, '\n')))
        return 0;
    if (tree->nodes.count == LIMIT_CGROUPS || tree->last_number == INT32_MAX) {
        tree->is_over_limit = true;
        return 0;
    }
    struct cgroup_node *node =
        idmap_obtain(&tree->nodes, (uint64_t)++tree->last_number, sizeof *node);
    if (!node)
        return -ENOMEM;
    if (parent)
        parent->children++;
    bool is_followed = parent && parent->follows_children;
    *node = (struct cgroup_node){.inode = inode,
                                 .watch = -1,
                                 .has_files = result == 0,
                                 .follows_children = is_followed,
                                 .needs_listing = is_followed};
    for (size_t i = 0; i < CGROUP_MOST_HELD; i++)
        node->held[i] = NOT_HELD;
    node->folder = (struct buffer){strndup(folder.data, folder.size), folder.size, folder.size};
    result = node->folder.data ? enter(&tree->by_folder, folder_key(tree, folder), node) : -ENOMEM;
    *out = node;
    return result < 0 ? result : watch_node(tree, node);
}

static int remove_node(struct cgroup_tree *tree, struct cgroup_node *node)
{
    int result = node->is_sent ? LIST_PUSH(&tree->removed, (int32_t)idmap_id(node)) : 0;
    if (node->watch >= 0 && strike(&tree->by_watch, (uint64_t)node->watch, node))
        inotify_rm_watch(tree->inotify_fd, node->watch);
    strike(&tree->by_folder, folder_key(tree, buffer_slice(&node->folder)), node);
    release_node(tree, node);
    idmap_remove(&tree->nodes, node);
    return result;
}

int cgroup_tree_verify(struct cgroup_tree *tree, struct cgroup_node *node, bool is_known_dead)
{
    uint64_t inode = 0;
    int found = read_inode(tree, node->folder.data, &inode);
    if (!is_known_dead && (found == 0 ? inode == node->inode : is_shortage(found)))
        return 0;
    struct slice folder = buffer_slice(&node->folder);
    struct cgroup_node *parent = cgroup_tree_find(tree, cgroup_path_parent(folder));
    if (parent && found == 0)
        parent->needs_listing = true;
    if (parent)
        parent->children--;
    int result = 0;
    for (struct cgroup_node *other = node->children > 0 ? idmap_next(node) : NULL, *next;
         other && result == 0; other = next) {
        struct slice rest;
        next = idmap_next(other);
        if (cgroup_path_is_within(buffer_slice(&other->folder), folder, &rest))
            result = remove_node(tree, other);
    }
    if (result == 0)
        result = remove_node(tree, node);
    return result < 0 ? result : 1;
}

int cgroup_tree_follow(struct cgroup_tree *tree, struct slice folder, bool with_descendants)
{
    struct cgroup_node *node = cgroup_tree_find(tree, folder);
    struct cgroup_node *parent = NULL;
    for (size_t size = 1; !node && size <= folder.size; size++) {
        if (size > 1 && size < folder.size && folder.data[size] != '/')
            continue;
        struct cgroup_node *step = cgroup_tree_find(tree, (struct slice){folder.data, size});
        tree->scratch.size = 0;
        int result = buffer_printf(&tree->scratch, "%.*s", (int)size, folder.data);
        if (result == 0 && !step)
            result = add_node(tree, parent, buffer_slice(&tree->scratch), &step);
        if (result < 0 || !step)
            return result;
        parent = step;
        node = size == folder.size ? step : NULL;
    }
    if (node && with_descendants && !node->follows_children)
        node->follows_children = node->needs_listing = true;
    return 0;
}

struct listed_parent {
    struct cgroup_tree *tree;
    struct cgroup_node *node;
};

// Brings one child up to date, whether it was made, removed, or removed and made again.
static int visit_child(void *context, const char *name)
{
    struct cgroup_tree *tree = ((struct listed_parent *)context)->tree;
    struct cgroup_node *parent = ((struct listed_parent *)context)->node;
    int result = buffer_assign(&tree->scratch, buffer_slice(&parent->folder));
    if (result == 0)
        result = cgroup_path_append(&tree->scratch, slice_of(name));
    if (result < 0)
        return result;
    struct cgroup_node *child = cgroup_tree_find(tree, buffer_slice(&tree->scratch));
    if (child && parent->follows_children && !child->follows_children)
        child->follows_children = child->needs_listing = true;
    bool needed_listing = parent->needs_listing;
    if (child && (result = cgroup_tree_verify(tree, child, false)) <= 0)
        return result;
    parent->needs_listing = needed_listing;
    if (!parent->follows_children && !child)
        return 0;
    bool is_newborn = child || parent->is_newborn || parent->was_listed;
    result = add_node(tree, parent, buffer_slice(&tree->scratch), &child);
    if (child)
        child->is_newborn = is_newborn;
    return result;
}

static void take_modification(struct cgroup_tree *tree, struct cgroup_node *node, const char *name)
{
    if (strcmp(name, file_kinds[FILE_CGROUP_EVENTS].name) == 0)
        node->events_changed = true;
    else if (strcmp(name, "cgroup.subtree_control") == 0)
        node->needs_listing = true;
    else if (strcmp(name, "cgroup.procs") == 0 || strcmp(name, "tasks") == 0)
        tree->processes_moved = node->was_entered = true;
    for (enum file_kind kind = FILE_CGROUP_FOLDER; kind < FILE_KIND_COUNT; kind++)
        if (file_kinds[kind].read == READ_WHEN_RENEWED && strcmp(name, file_kinds[kind].name) == 0)
            node->settings_changed = true;
}

static int take_event(struct cgroup_tree *tree, const struct inotify_event *event)
{
    if (event->mask & IN_Q_OVERFLOW) {
        IDMAP_FOR_EACH (struct cgroup_node, node, &tree->nodes)
            node->needs_listing = node->settings_changed = node->attributes_changed =
                node->events_changed = node->was_entered = tree->processes_moved = true;
        return 0;
    }
    struct cgroup_node *node = look_up(&tree->by_watch, (uint64_t)event->wd);
    if (!node)
        return 0;
    if (event->len == 0)
        node->attributes_changed |= (event->mask & IN_ATTRIB) != 0;
    else if (event->mask & CHILD_EVENTS)
        return visit_child(&(struct listed_parent){tree, node}, event->name);
    else if (event->mask & IN_MODIFY)
        take_modification(tree, node, event->name);
    return 0;
}

static int take_events(struct cgroup_tree *tree)
{
    _Alignas(struct inotify_event) char events[4096];
    int result = 0;
    for (int i = 0; i < MOST_READS && result == 0; i++) {
        ssize_t size = fd_read(tree->inotify_fd, events, sizeof events);
        if (size <= 0)
            break;
        for (ssize_t at = 0; at < size && result == 0;) {
            const struct inotify_event *event = (const void *)(events + at);
            at += (ssize_t)(sizeof *event + event->len);
            result = take_event(tree, event);
        }
    }
    return result;
}

int cgroup_tree_list(struct cgroup_tree *tree)
{
    int result = 0;
    // Children join the end of the list, and so are listed in their turn.
    for (struct cgroup_node *node = idmap_first(&tree->nodes); node && result == 0;
         node = idmap_next(node)) {
        if (!node->needs_listing || !node->follows_children)
            continue;
        node->needs_listing = false;
        int listed = cgroup_mount_list(&tree->mount, node->folder.data, visit_child,
                                       &(struct listed_parent){tree, node});
        node->needs_listing |= is_shortage(listed);
        node->was_listed |= !node->needs_listing;
    }
    return result;
}

int cgroup_tree_update(struct cgroup_tree *tree)
{
    int result = tree->inotify_fd >= 0 ? take_events(tree) : 0;
    return result < 0 ? result : cgroup_tree_list(tree);
}
