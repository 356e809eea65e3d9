#include "engine/sources/measured.h"

#include "parsers/measured.h"
#include "parsers/mountinfo.h"

#include <stdlib.h>

static void mount_list_done(struct mount_list *list)
{
    free(list->mounts.items);
    buffer_done(&list->paths);
}

void measured_done(struct measured *measured)
{
    mount_list_done(&measured->arrived);
    mount_list_done(&measured->shown);
}

static int compare_paths(const void *left, const void *right)
{
    return slice_compare(((const struct mount *)left)->path, ((const struct mount *)right)->path);
}

// Of two with one path, the first line counts.
static int compare_mounts(const void *left, const void *right)
{
    int order = compare_paths(left, right);
    const char *a = ((const struct mount *)left)->path.data;
    const char *b = ((const struct mount *)right)->path.data;
    return order ? order : (a > b) - (a < b);
}

static void sort_mounts(struct mount_list *list)
{
    struct mount *mounts = list->mounts.items;
    size_t count = list->mounts.count;
    if (count == 0)
        return;
    qsort(mounts, count, sizeof *mounts, compare_mounts);
    list->mounts.count = 1;
    for (size_t i = 1; i < count; i++)
        if (compare_paths(&mounts[i], &mounts[list->mounts.count - 1]) != 0)
            mounts[list->mounts.count++] = mounts[i];
}

static int take_mounts(struct mount_list *list, struct slice bytes, struct parse_error *error)
{
    list->mounts.count = list->paths.size = 0;
    size_t offset = 0;
    struct tmpfs_use use;
    int result = buffer_reserve(&list->paths, bytes.size); // so that no path moves
    while (result == 0 && (result = tmpfs_use_next(bytes, &offset, &use, error)) > 0) {
        char *path = list->paths.data + list->paths.size;
        struct mount mount = {.path = {path, mount_path_unescape(use.path, path)},
                              .used_bytes = use.used_bytes,
                              .size_bytes = use.size_bytes};
        list->paths.size += mount.path.size;
        result = LIST_PUSH(&list->mounts, mount);
    }
    sort_mounts(list);
    return result;
}

static int take_outcome(struct command_outcome *command, struct slice bytes,
                        struct parse_error *error)
{
    struct wait_outcome outcome;
    int result = wait_outcome_parse(bytes, &outcome, error);
    if (result < 0)
        return result;
    const int64_t *values = outcome.values;
    *command = (struct command_outcome){
        .pid = (int32_t)values[OUTCOME_PID],
        .wait_status = (int32_t)values[OUTCOME_WAIT_STATUS],
        .was_signalled_by_us = values[OUTCOME_SIGNALLED],
        .max_rss_bytes = values[OUTCOME_MAX_RSS_KB] * (int64_t)KIB,
        .inherited_rss_bytes = values[OUTCOME_INHERITED_RSS_KB] * (int64_t)KIB,
        .user_ns = values[OUTCOME_USER_US] * (int64_t)NS_PER_US,
        .kernel_ns = values[OUTCOME_SYSTEM_US] * (int64_t)NS_PER_US,
    };
    return 0;
}

int measured_file(struct measured *measured, enum file_kind kind, struct slice bytes,
                  struct parse_error *error)
{
    int result = kind == FILE_TMPFS_USE ? take_mounts(&measured->arrived, bytes, error)
                                        : take_outcome(&measured->command, bytes, error);
    file_set_arrive(&measured->files, kind, result == 0);
    measured->arrived_kinds |= file_kind_bit(kind);
    return result;
}

static bool has_arrived(const struct measured *measured, enum file_kind kind)
{
    return measured->files.held & measured->arrived_kinds & file_kind_bit(kind);
}

static void show_arrived_mounts(struct measured *measured, bool is_key)
{
    struct mount_list old = measured->shown;
    measured->shown = measured->arrived;
    measured->arrived = old;
    for (size_t i = 0; i < measured->shown.mounts.count; i++) {
        struct mount *mount = &measured->shown.mounts.items[i];
        const struct mount *before =
            is_key || old.mounts.count == 0
                ? NULL
                : bsearch(mount, old.mounts.items, old.mounts.count, sizeof *mount, compare_paths);
        mount->announce = !before;
        mount->changed = !before || before->used_bytes != mount->used_bytes ||
                         before->size_bytes != mount->size_bytes;
    }
}

void measured_commit(struct measured *measured, const struct frame *frame,
                     struct mount_view *mounts, const struct command_outcome **command)
{
    struct mount_list *shown = &measured->shown;
    if (frame->kind == FRAME_KEY || frame->complete)
        file_set_forget(&measured->files, ALL_FILES);
    if (!file_set_has(&measured->files, FILE_TMPFS_USE))
        shown->mounts.count = 0;
    for (size_t i = 0; i < shown->mounts.count; i++)
        shown->mounts.items[i].announce = shown->mounts.items[i].changed = frame->kind == FRAME_KEY;
    if (has_arrived(measured, FILE_TMPFS_USE))
        show_arrived_mounts(measured, frame->kind == FRAME_KEY);
    *mounts = (struct mount_view){shown->mounts.items, shown->mounts.count};
    *command = has_arrived(measured, FILE_COMMAND_OUTCOME) ? &measured->command : NULL;
    measured_abort(measured);
}

void measured_abort(struct measured *measured)
{
    measured->files.fresh = measured->arrived_kinds = 0;
}
