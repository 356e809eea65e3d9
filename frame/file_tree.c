#include "frame/file_tree.h"

#include <stdlib.h>
#include <xxhash.h>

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

int file_tree_add(struct file_tree *tree, const struct file_id *id, struct slice bytes)
{
    struct standing_file *file = obtain_file(&tree->pending, group_key(id), file_key(id));
    if (!file)
        return -ENOMEM;
    char path[FILE_PATH_SIZE];
    file_id_format(id, path);
    free(file->path);
    file->kind = id->kind;
    file->path = strdup(path);
    return file->path ? buffer_assign(&file->bytes, bytes) : -ENOMEM;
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
    } else if (id.kind == FILE_THREAD) {
        for (id.kind = 0; id.kind < FILE_KIND_COUNT; id.kind++)
            if (file_kinds[id.kind].scope == SCOPE_THREAD)
                remove_file(group, idmap_find(group, file_key(&id)));
    } else if (id.kind == FILE_FD_FOLDER) {
        IDMAP_FOR_EACH (struct standing_file, file, group)
            if (file->kind == FILE_FD)
                remove_file(group, file);
    } else {
        remove_file(group, idmap_find(group, file_key(&id)));
    }
}

static int keep_file(struct file_tree *tree, uint64_t group_id, struct standing_file *new)
{
    struct standing_file *old = obtain_file(&tree->standing, group_id, idmap_id(new));
    if (!old)
        return -ENOMEM;
    if (old->path && file_kind_is_stream(new->kind))
        return buffer_append(&old->bytes, buffer_slice(&new->bytes));
    file_done(old);
    *old = *new;
    *new = (struct standing_file){0};
    return 0;
}

int file_tree_commit(struct file_tree *tree, const struct frame *frame)
{
    IDMAP_FOR_EACH (struct idmap, group, &tree->standing) {
        bool is_proc = idmap_id(group) <= group_key(&(struct file_id){.kind = FILE_MEMINFO});
        if (frame->kind != FRAME_KEY && !(frame->complete && is_proc))
            break;
        group_done(group);
        idmap_remove(&tree->standing, group);
    }
    for (size_t i = 0; i < frame->note_count; i++)
        if (frame->notes[i].kind == NOTE_GONE || frame->notes[i].kind == NOTE_ERROR)
            remove_at(tree, frame->notes[i].id);

    int result = 0;
    IDMAP_FOR_EACH (struct idmap, group, &tree->pending)
        IDMAP_FOR_EACH (struct standing_file, file, group)
            if (result == 0)
                result = keep_file(tree, idmap_id(group), file);
    file_tree_abort(tree);
    return result;
}

int file_tree_visit(const struct file_tree *tree,
                    int (*visit)(void *context, const struct standing_file *file), void *context)
{
    int result = 0;
    IDMAP_FOR_EACH (const struct idmap, group, &tree->standing)
        IDMAP_FOR_EACH (const struct standing_file, file, group)
            if (result == 0)
                result = visit(context, file);
    return result;
}

const struct standing_file *file_tree_find(const struct file_tree *tree, const struct file_id *id)
{
    const struct idmap *group = idmap_find(&tree->standing, group_key(id));
    return group ? idmap_find(group, file_key(id)) : NULL;
}
