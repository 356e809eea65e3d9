#include "frame/file_tree.h"

#include <stdlib.h>
#include <xxhash.h>

// Notes hold Linux's numbers, whatever system reads them.
#define LINUX_ENOMEM 12
#define LINUX_ENFILE 23
#define LINUX_EMFILE 24

// A process's files are one group, under its pid. Every other scope is a group past the pids.
static uint64_t group_key(const struct file_id *id)
{
    enum file_scope scope = file_kinds[id->kind].scope;
    return scope <= SCOPE_THREAD ? (uint64_t)id->pid : (uint64_t)scope << 32;
}

static uint64_t file_key(const struct file_id *id)
{
    if (id->kind == FILE_FTRACE_FORMAT)
        return XXH3_64bits(id->event.data, id->event.size);
    return (uint64_t)id->kind << 32 | (uint32_t)id->number;
}

static void file_done(void *value)
{
    struct standing_file *file = value;
    free(file->path);
    buffer_done(&file->bytes);
}

static void group_done(void *group)
{
    idmap_clear(group, file_done);
}

void file_tree_abort(struct file_tree *tree)
{
    idmap_clear(&tree->pending, group_done);
}

void file_tree_done(struct file_tree *tree)
{
    file_tree_abort(tree);
    idmap_clear(&tree->standing, group_done);
}

static struct standing_file *obtain_file(struct idmap *groups, uint64_t group_id, uint64_t file_id)
{
    struct idmap *group = idmap_obtain(groups, group_id, sizeof *group);
    return group ? idmap_obtain(group, file_id, sizeof(struct standing_file)) : NULL;
}

static int name_file(struct standing_file *file)
{
    char path[FILE_PATH_SIZE];
    size_t size = file_id_format(&file->id, path);
    free(file->path);
    file->path = strdup(path);
    if (file->path && file->id.event.size > 0)
        file_id_parse((struct slice){file->path, size}, &file->id);
    return file->path ? 0 : -ENOMEM;
}

int file_tree_add(struct file_tree *tree, const struct file_id *id, struct slice bytes)
{
    struct standing_file *file = obtain_file(&tree->pending, group_key(id), file_key(id));
    if (!file)
        return -ENOMEM;
    file->id = *id;
    // Most files only replace others, so a path waits until it is needed, unless the id needs it.
    int result = id->event.size > 0 ? name_file(file) : 0;
    return result < 0 ? result : buffer_assign(&file->bytes, bytes);
}

static void remove_file(struct idmap *group, struct standing_file *file)
{
    if (file) {
        file_done(file);
        idmap_remove(group, file);
    }
}

static void remove_at(struct file_tree *tree, struct file_id id)
{
    struct idmap *group = idmap_find(&tree->standing, group_key(&id));
    if (!group)
        return;
    if (id.kind == FILE_PROCESS) {
        group_done(group);
        idmap_remove(&tree->standing, group);
    } else if (id.kind == FILE_THREAD || id.kind == FILE_CGROUP_FOLDER) {
        enum file_scope scope = file_kinds[id.kind].scope;
        for (id.kind = 0; id.kind < FILE_KIND_COUNT; id.kind++)
            if (file_kinds[id.kind].scope == scope)
                remove_file(group, idmap_find(group, file_key(&id)));
    } else if (id.kind == FILE_FD_FOLDER) {
        IDMAP_FOR_EACH (struct standing_file, file, group)
            if (file->id.kind == FILE_FD || file->id.kind == FILE_FD_FOLDER)
                remove_file(group, file);
    } else {
        remove_file(group, idmap_find(group, file_key(&id)));
    }
}

static int keep_file(struct file_tree *tree, uint64_t group_id, struct standing_file *new,
                     const struct frame *frame)
{
    struct standing_file *old = obtain_file(&tree->standing, group_id, idmap_id(new));
    if (!old)
        return -ENOMEM;
    old->unsampled_ns =
        frame->kind == FRAME_EXTRA && (!old->path || old->unsampled_ns) ? frame->start_ns : 0;
    if (old->path && !old->is_note && file_kind_is_stream(new->id.kind))
        return buffer_append(&old->bytes, buffer_slice(&new->bytes));
    struct buffer replaced = old->bytes;
    old->bytes = new->bytes;
    new->bytes = replaced;
    old->is_note = false;
    if (old->path)
        return 0;
    old->id = new->id;
    return name_file(old);
}

static bool is_passing_trouble(const struct file_tree *tree, const struct frame_note *note)
{
    bool is_shortage =
        note->kind == NOTE_ERROR &&
        (note->value == LINUX_ENOMEM || note->value == LINUX_ENFILE || note->value == LINUX_EMFILE);
    return tree->outlasts_trouble && (is_shortage || note->kind == NOTE_STUCK);
}

// A key frame replaces everything, and a complete one all but ftrace's, cpufreq's and the logs.
static int drop_what_is_replaced(struct file_tree *tree, const struct frame *frame)
{
    struct idmap spared = {0};
    int result = 0;
    for (size_t i = 0; i < frame->note_count && result == 0; i++)
        if (is_passing_trouble(tree, &frame->notes[i]) &&
            !idmap_obtain(&spared, group_key(&frame->notes[i].id), 1))
            result = -ENOMEM;
    IDMAP_FOR_EACH (struct idmap, group, &tree->standing) {
        uint64_t scope = idmap_id(group) >> 32;
        bool is_replaced =
            frame->kind == FRAME_KEY || scope <= SCOPE_MACHINE || scope == SCOPE_CGROUP;
        if (is_replaced && (scope != 0 || !idmap_find(&spared, idmap_id(group)))) {
            group_done(group);
            idmap_remove(&tree->standing, group);
        }
    }
    idmap_clear(&spared, NULL);
    return result;
}

// Only a process's are kept: they are what says that it has descriptors, or why it has no PSS.
static int keep_note(struct file_tree *tree, const struct frame_note *note)
{
    bool stands =
        note->kind == NOTE_ENTRIES || (note->kind == NOTE_ERROR && note->id.kind != FILE_PROCESS &&
                                       !is_passing_trouble(tree, note));
    struct idmap *group = idmap_find(&tree->standing, group_key(&note->id));
    if (!stands || !group || file_kinds[note->id.kind].scope != SCOPE_PROCESS)
        return 0;
    struct standing_file *file = idmap_obtain(group, file_key(&note->id), sizeof *file);
    if (file && (file->is_note || !file->path)) {
        file->id = note->id;
        file->is_note = true;
        file->note = *note;
    }
    return file ? 0 : -ENOMEM;
}

int file_tree_commit(struct file_tree *tree, const struct frame *frame)
{
    int result =
        frame->kind == FRAME_KEY || frame->complete ? drop_what_is_replaced(tree, frame) : 0;
    for (size_t i = 0; i < frame->note_count; i++) {
        const struct frame_note *note = &frame->notes[i];
        if (note->kind == NOTE_GONE ||
            (note->kind == NOTE_ERROR && !is_passing_trouble(tree, note)))
            remove_at(tree, note->id);
    }
    IDMAP_FOR_EACH (struct idmap, group, &tree->pending)
        IDMAP_FOR_EACH (struct standing_file, file, group)
            if (result == 0)
                result = keep_file(tree, idmap_id(group), file, frame);
    for (size_t i = 0; i < frame->note_count && result == 0; i++)
        result = keep_note(tree, &frame->notes[i]);
    file_tree_abort(tree);
    return result;
}

int file_tree_visit(const struct file_tree *tree,
                    int (*visit)(void *context, const struct standing_file *file), void *context)
{
    int result = 0;
    IDMAP_FOR_EACH (const struct idmap, group, &tree->standing)
        IDMAP_FOR_EACH (const struct standing_file, file, group)
            if (result == 0 && !file->is_note)
                result = visit(context, file);
    return result;
}

const struct standing_file *file_tree_find(const struct file_tree *tree, const struct file_id *id)
{
    const struct idmap *group = idmap_find(&tree->standing, group_key(id));
    const struct standing_file *file = group ? idmap_find(group, file_key(id)) : NULL;
    return file && !file->is_note ? file : NULL;
}

void file_tree_keep_processes(struct file_tree *tree, const struct idmap *pids)
{
    IDMAP_FOR_EACH (struct idmap, group, &tree->standing)
        if (idmap_id(group) <= INT32_MAX && !idmap_find(pids, idmap_id(group)))
            remove_at(tree,
                      (struct file_id){.kind = FILE_PROCESS, .pid = (int32_t)idmap_id(group)});
}

void file_tree_drop_streams(struct file_tree *tree)
{
    static const enum file_scope scopes[] = {SCOPE_FTRACE, SCOPE_LOG};
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        struct idmap *group = idmap_find(&tree->standing, (uint64_t)scopes[i] << 32);
        if (!group)
            continue;
        IDMAP_FOR_EACH (struct standing_file, file, group)
            if (file_kind_is_stream(file->id.kind))
                remove_file(group, file);
    }
}

void frame_notes_done(struct frame_notes *notes)
{
    free(notes->list.items);
}

static int give_groups(const struct idmap *groups, const struct frame_consumer *consumer,
                       struct frame_notes *notes)
{
    int result = 0;
    IDMAP_FOR_EACH (const struct idmap, group, groups) {
        IDMAP_FOR_EACH (const struct standing_file, file, group) {
            struct slice bytes = file->bytes.size ? buffer_slice(&file->bytes) : SLICE("");
            if (result == 0 && !file->is_note)
                result = consumer->file(consumer->context, &file->id, bytes);
            else if (result == 0 && notes)
                result = LIST_PUSH(&notes->list, file->note);
        }
    }
    return result;
}

int file_tree_give(const struct file_tree *tree, const struct frame_consumer *consumer,
                   struct frame_notes *notes)
{
    return give_groups(&tree->standing, consumer, notes);
}

int file_tree_give_pending(const struct file_tree *tree, const struct frame_consumer *consumer)
{
    return give_groups(&tree->pending, consumer, NULL);
}

int file_tree_note_unsampled(const struct file_tree *tree, struct frame_notes *notes)
{
    int result = 0;
    IDMAP_FOR_EACH (const struct idmap, group, &tree->standing) {
        if (idmap_id(group) > INT32_MAX)
            continue;
        struct frame_note note = {.kind = NOTE_READ_AT,
                                  .id = {.kind = FILE_PROCESS, .pid = (int32_t)idmap_id(group)},
                                  .value = UINT64_MAX};
        IDMAP_FOR_EACH (const struct standing_file, file, group)
            if (!file->is_note)
                note.value = MIN(note.value, file->unsampled_ns);
        if (result == 0 && note.value > 0 && note.value < UINT64_MAX)
            result = LIST_PUSH(&notes->list, note);
    }
    return result;
}
