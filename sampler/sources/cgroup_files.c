#include "sampler/sources/cgroup_files.h"

#include "base/io.h"
#include "parsers/cgroup_memory.h"
#include "parsers/machine.h"

#include <assert.h>
#include <fcntl.h>
#include <sys/xattr.h>

#define STAT_LAG_NS (2100 * NS_PER_MS) // the kernel brings memory.stat up to date every 2 s
#define ATTRIBUTE_BYTES 32

// One cgroup, while it is read.
struct visit {
    struct cgroup_tree *tree;
    struct cgroup_node *node;
    struct source_frame *frame;
    int folder_fd; // opened only when it is needed
    bool is_dead;
    bool must_retry;
    bool is_keeping; // fills node->kept
};

static void visit_done(struct visit *visit)
{
    fd_close(&visit->folder_fd);
}

static struct file_id file_of(const struct cgroup_node *node, enum file_kind kind)
{
    return (struct file_id){.kind = kind, .number = (int32_t)idmap_id(node)};
}

static bool is_read(const struct cgroup_tree *tree, enum file_kind kind, enum file_reading when)
{
    return file_kinds[kind].read == when &&
           (file_kinds[kind].traits & (tree->mount.is_v1 ? TRAIT_CGROUP_V1 : TRAIT_CGROUP_V2));
}

static enum file_kind kill_counter_file(const struct cgroup_tree *tree)
{
    return tree->mount.is_v1 ? FILE_CGROUP_V1_OOM_CONTROL : FILE_CGROUP_EVENTS;
}

// The files that are read at every sample may be held, and so may those of a busy cgroup.
static int *held_slot(const struct visit *visit, enum file_kind kind)
{
    enum file_reading when = file_kinds[kind].read;
    bool is_always = when == READ_EACH_SAMPLE;
    bool is_busy = when == READ_WHEN_ACTIVE && visit->node->settles_at_ns != 0;
    if (!visit->tree->mount.is_live || !(is_always || is_busy))
        return NULL;
    size_t slot = is_always ? 0 : CGROUP_ALWAYS_HELD;
    for (enum file_kind before = FILE_CGROUP_FOLDER; before < kind; before++)
        slot += is_read(visit->tree, before, when);
    assert(slot < (is_always ? CGROUP_ALWAYS_HELD : CGROUP_MOST_HELD));
    return &visit->node->held[slot];
}

static void settle(struct visit *visit)
{
    visit->node->settles_at_ns = 0;
    for (size_t slot = CGROUP_ALWAYS_HELD; slot < CGROUP_MOST_HELD; slot++)
        held_release(visit->tree->held, &visit->node->held[slot]);
}

// The gates of processes save more by a descriptor, and so keep half of them.
static bool hold(struct visit *visit, enum file_kind kind, int fd)
{
    struct held_descriptors *held = visit->tree->held;
    return (file_kinds[kind].read == READ_EACH_SAMPLE || held->count < held->most / 2) &&
           held_add(held, fd);
}

static int enter_folder(struct visit *visit)
{
    if (visit->folder_fd < 0)
        visit->folder_fd =
            openat(visit->tree->mount.fd, cgroup_folder_relative(visit->node->folder.data),
                   O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return visit->folder_fd >= 0 ? 0 : errno == ENOENT ? -ENODEV : -errno;
}

static int read_attribute(struct visit *visit, const char *name)
{
    struct buffer *bytes = &visit->frame->bytes;
    bytes->size = 0;
    int result = buffer_reserve(bytes, ATTRIBUTE_BYTES);
    if (result < 0)
        return result;
    ssize_t size = fgetxattr(visit->folder_fd, name, bytes->data, ATTRIBUTE_BYTES);
    if (size < 0)
        return errno == ENOMEM ? -ENOMEM : -ENOENT;
    bytes->size = (size_t)size;
    return 0;
}

// Into frame->bytes. -ENODEV once the cgroup has been removed.
static int read_file(struct visit *visit, enum file_kind kind)
{
    const struct file_kind_info *info = &file_kinds[kind];
    struct buffer *bytes = &visit->frame->bytes;
    int *held = held_slot(visit, kind);
    if (held && *held != NOT_HELD) {
        int result = proc_file_read(*held, kind, bytes);
        if (result != -ENODEV || info->read == READ_EACH_SAMPLE)
            return result;
        held_release(visit->tree->held, held); // pressure can be turned off in a cgroup that lives
    }
    int result = enter_folder(visit);
    if (result < 0)
        return result;
    if (kind == FILE_CGROUP_OOMD_OOMS && (result = read_attribute(visit, info->name)) != -ENOENT)
        return result;
    if (!visit->tree->mount.is_live)
        return file_read_at(visit->folder_fd, info->name, (size_t)info->max_bytes, bytes);
    if (kind == FILE_CGROUP_OOMD_OOMS)
        return result;

    CLEANUP(fd_close) int fd = openat(visit->folder_fd, info->name, O_RDONLY | O_CLOEXEC);
    result = fd < 0 ? -errno : proc_file_read(fd, kind, bytes);
    if (result == 0 && held && hold(visit, kind, fd))
        *held = fd_take(&fd);
    return result == -EOPNOTSUPP ? -ENOENT : result; // pressure, where it is turned off
}

static uint64_t count_oom_kills(struct slice events)
{
    size_t offset = 0;
    struct keyed_value line;
    struct parse_error error;
    while (keyed_value_next(events, &offset, &line, &error) > 0)
        if (slice_equals(line.key, SLICE("oom_kill")))
            return line.value;
    return 0;
}

static void keep(struct visit *visit, enum file_kind kind, int result)
{
    struct buffer *kept = &visit->node->kept;
    struct slice bytes = buffer_slice(&visit->frame->bytes);
    if (result == -ENOENT)
        return;
    const char head[] = {(char)(kind - FILE_CGROUP_FOLDER), (char)bytes.size};
    visit->is_keeping = result == 0 && bytes.size <= UINT8_MAX &&
                        buffer_append(kept, (struct slice){head, sizeof head}) == 0 &&
                        buffer_append(kept, bytes) == 0;
}

static void send_kept(const struct cgroup_node *node, struct source_frame *frame)
{
    for (size_t at = 0; at < node->kept.size;) {
        enum file_kind kind = FILE_CGROUP_FOLDER + (uint8_t)node->kept.data[at];
        struct slice bytes = {node->kept.data + at + 2, (uint8_t)node->kept.data[at + 1]};
        source_frame_send(frame, file_of(node, kind), bytes);
        at += 2 + bytes.size;
    }
}

// True if it changed. What a shortage or a removal keeps from being read stays as it was.
static bool offer(struct visit *visit, enum file_kind kind, int result)
{
    struct cgroup_node *node = visit->node;
    struct source_frame *frame = visit->frame;
    uint64_t *sent_as = &node->sent_as[kind - FILE_CGROUP_FOLDER];
    if (visit->is_keeping)
        keep(visit, kind, result);
    visit->is_dead |= result == -ENODEV;
    visit->must_retry |= is_shortage(result);
    bool is_going = result == -ENOENT && *sent_as != 0 && visit->tree->mount.is_live;
    if (result == -ENODEV || ((is_shortage(result) || is_going) && !frame->is_key))
        return is_going;
    bool changed = source_frame_offer(frame, file_of(node, kind), result, sent_as);
    if (changed && !visit->is_keeping)
        node->kept.size = 0;
    if (changed && result == 0 && kind == kill_counter_file(visit->tree))
        node->oom_kills = count_oom_kills(buffer_slice(&frame->bytes));
    return changed;
}

static bool take_files(struct visit *visit, enum file_reading when, enum file_kind but)
{
    bool changed = false;
    for (enum file_kind kind = FILE_CGROUP_FOLDER; kind < FILE_KIND_COUNT; kind++)
        if (is_read(visit->tree, kind, when) && kind != but && !visit->is_dead)
            changed |= offer(visit, kind, read_file(visit, kind));
    return changed;
}

static void send_path(struct visit *visit)
{
    struct cgroup_node *node = visit->node;
    struct source_frame *frame = visit->frame;
    int result =
        cgroup_mount_path_of(&visit->tree->mount, buffer_slice(&node->folder), &frame->bytes);
    source_frame_fail(frame, result < 0 ? result : buffer_append(&frame->bytes, SLICE("\n")));
    source_frame_send(frame, file_of(node, FILE_CGROUP_PATH), buffer_slice(&frame->bytes));
    if (node->is_newborn && !node->is_sent)
        source_frame_note(frame, NOTE_CREATED, file_of(node, FILE_CGROUP_FOLDER), 0);
    node->is_sent = true;
}

// Inotify tells of events only while the file is open, and up to 10 ms late. A kill is not missed
// meanwhile, since it moves the usage.
static bool events_are_watched(const struct visit *visit)
{
    const int *held = visit->tree->mount.is_v1 ? NULL : held_slot(visit, FILE_CGROUP_EVENTS);
    return held && *held != NOT_HELD && visit->node->watch >= 0;
}

// True if any of these files has changed.
static bool take_each_sample(struct visit *visit, enum file_kind taken, bool is_whole)
{
    const struct cgroup_node *node = visit->node;
    if (is_whole || node->is_active || node->events_changed || !events_are_watched(visit))
        return take_files(visit, READ_EACH_SAMPLE, taken);
    bool moved = offer(visit, FILE_CGROUP_CURRENT, read_file(visit, FILE_CGROUP_CURRENT));
    if (moved)
        take_files(visit, READ_EACH_SAMPLE, FILE_CGROUP_CURRENT);
    return moved;
}

// Opening its files is most of what a key frame costs. While the usage, the events and memory.stat
// stand still and nothing is written, the others have not changed either.
static void take_for_key(struct visit *visit, bool moved)
{
    struct cgroup_node *node = visit->node;
    moved |= offer(visit, FILE_CGROUP_STAT, read_file(visit, FILE_CGROUP_STAT));
    if (!moved && node->kept.size > 0 && !node->settings_changed && !node->attributes_changed) {
        send_kept(node, visit->frame);
        return;
    }
    node->kept.size = 0;
    visit->is_keeping = node->watch >= 0;
    take_files(visit, READ_WHEN_ACTIVE, FILE_CGROUP_STAT);
    take_files(visit, READ_WHEN_RENEWED, FILE_CGROUP_STAT);
    take_files(visit, READ_BY_OWN_RULE, FILE_CGROUP_STAT);
    if (!visit->is_keeping)
        node->kept.size = 0;
}

// `taken` is a file that the caller has offered already.
static void take(struct visit *visit, enum file_kind taken)
{
    struct cgroup_node *node = visit->node;
    struct source_frame *frame = visit->frame;
    bool was_sent = node->is_sent;
    bool is_whole = frame->is_key || !was_sent;
    node->taken_in = frame->serial;
    bool moved = take_each_sample(visit, taken, is_whole) || node->is_active;
    if (visit->is_dead && taken == FILE_CGROUP_FOLDER)
        return;
    if (is_whole)
        send_path(visit);

    bool is_settling = node->settles_at_ns != 0 && frame->now_ns >= node->settles_at_ns;
    bool is_unwatched = node->watch < 0 && moved;
    bool changed = false;
    if (frame->is_key) {
        take_for_key(visit, moved);
    } else {
        changed = (is_whole || moved || is_settling) && take_files(visit, READ_WHEN_ACTIVE, taken);
        if (is_whole || is_unwatched || node->settings_changed)
            take_files(visit, READ_WHEN_RENEWED, taken);
        if (is_whole || is_unwatched || node->attributes_changed)
            take_files(visit, READ_BY_OWN_RULE, taken);
    }

    // Pressure and memory.stat can go on moving while the usage stands still.
    node->is_active = (changed && !is_whole) || visit->must_retry;
    node->settings_changed = node->attributes_changed = visit->must_retry;
    node->events_changed = false;
    node->needs_listing |= is_unwatched;
    if (was_sent && (moved || changed))
        node->settles_at_ns = frame->now_ns + STAT_LAG_NS;
    else if (is_settling)
        settle(visit);
}

static void note_removals(struct cgroup_tree *tree, struct source_frame *frame)
{
    for (size_t i = 0; i < tree->removed.count && !frame->is_key; i++)
        source_frame_note(
            frame, NOTE_GONE,
            (struct file_id){.kind = FILE_CGROUP_FOLDER, .number = tree->removed.items[i]}, 0);
    tree->removed.count = 0;
}

// Gives whether it has been removed. Its descendants come later, and so have not been read.
static bool take_or_remove(struct cgroup_tree *tree, struct cgroup_node *node,
                           struct source_frame *frame)
{
    CLEANUP(visit_done) struct visit visit = {tree, node, frame, .folder_fd = -1};
    int result = 0;
    if (node->watch < 0 && node->held[0] == NOT_HELD)
        result = cgroup_tree_verify(tree, node, false);
    if (result == 0)
        take(&visit, FILE_CGROUP_FOLDER);
    if (visit.is_dead)
        result = cgroup_tree_verify(tree, node, true);
    source_frame_fail(frame, MIN(result, 0));
    return result != 0;
}

static void take_the_rest(struct cgroup_tree *tree, bool exact, struct source_frame *frame)
{
    struct cgroup_node *last = NULL;
    while (frame->error == 0) {
        struct cgroup_node *node = last ? idmap_next(last) : idmap_first(&tree->nodes);
        if (!node)
            return;
        bool is_due = node->has_files && node->taken_in != frame->serial;
        node->is_active |= is_due && (exact || !tree->mount.is_live);
        node->needs_listing |= !node->has_files && node->watch < 0;
        if (!is_due || !take_or_remove(tree, node, frame))
            last = node;
    }
}

void cgroup_files_take(struct cgroup_tree *tree, bool exact, struct source_frame *frame)
{
    take_the_rest(tree, exact, frame);
    // What a removal or a move in usage brings to light is read in the same sample.
    int32_t last_number = tree->last_number;
    source_frame_fail(frame, cgroup_tree_list(tree));
    if (tree->last_number != last_number)
        take_the_rest(tree, exact, frame);
    note_removals(tree, frame);
}

static void take_ancestors(struct cgroup_tree *tree, const struct cgroup_node *node,
                           struct source_frame *frame)
{
    for (struct slice folder = cgroup_path_parent(buffer_slice(&node->folder)); folder.size > 0;
         folder = cgroup_path_parent(folder)) {
        CLEANUP(visit_done)
        struct visit visit = {tree, cgroup_tree_find(tree, folder), frame, .folder_fd = -1};
        if (visit.node && visit.node->has_files && visit.node->taken_in != frame->serial)
            take(&visit, FILE_CGROUP_FOLDER);
    }
}

// The file that tells is sent first, since the cgroup may be gone by the next read.
static bool take_if_killed(struct visit *visit, bool look_at_events)
{
    struct cgroup_node *node = visit->node;
    enum file_kind telling = kill_counter_file(visit->tree);
    bool is_killed = (look_at_events || node->events_changed) && read_file(visit, telling) == 0 &&
                     count_oom_kills(buffer_slice(&visit->frame->bytes)) != node->oom_kills;
    node->is_active |= node->events_changed; // other events wait for the sample
    node->events_changed = false;
    if (is_killed) {
        offer(visit, telling, 0);
    } else {
        telling = FILE_CGROUP_OOMD_OOMS;
        if (!node->attributes_changed || read_file(visit, telling) < 0 || !offer(visit, telling, 0))
            return false;
    }
    node->is_active = true;
    take(visit, telling);
    return true;
}

void cgroup_files_take_kills(struct cgroup_tree *tree, bool look_at_all, struct source_frame *frame)
{
    bool any = false;
    IDMAP_FOR_EACH (struct cgroup_node, node, &tree->nodes) {
        CLEANUP(visit_done) struct visit visit = {tree, node, frame, .folder_fd = -1};
        any |= node->has_files && take_if_killed(&visit, look_at_all);
    }
    if (!any)
        return;
    IDMAP_FOR_EACH (struct cgroup_node, node, &tree->nodes)
        if (node->taken_in == frame->serial)
            take_ancestors(tree, node, frame);
    note_removals(tree, frame);
}
