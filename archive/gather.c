#include "archive/gather.h"

#include "archive/path.h"

#include <stdarg.h>
#include <stdio.h>

// A file of no use may still be what a later hard link points to, as oom_adj is for oom_score_adj.
#define LINK_TARGET_BYTES 4096

void gather_warn(const struct gathering *gathering, const char *format, ...)
{
    if (!gathering->warn)
        return;
    char message[sizeof(struct failure)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    gathering->warn(gathering->context, message);
}

int gather_refuse(const struct gathering *gathering, struct slice path)
{
    enum oversize oversize = gathering->rules->oversize(path);
    if (oversize == OVERSIZE_FAIL)
        return member_refuse(gathering->name, path, gathering->rules->max_bytes(path),
                             gathering->spool->failure);
    if (oversize == OVERSIZE_WARN)
        gather_warn(gathering, "%s: %.*s is too large to be the kernel's, and is left out",
                    gathering->name, (int)path.size, path.data);
    return 0;
}

// Gives 1 if there are more than `max_bytes`.
static int copy_bytes(struct spool *spool, struct unpacker *unpacker, uint64_t max_bytes)
{
    for (;;) {
        struct slice block;
        int result = unpacker_block(unpacker, &block);
        if (result < 0 || block.size == 0)
            return result;
        if (block.size > max_bytes)
            return 1;
        max_bytes -= block.size;
        result = spool_append(spool, block);
        if (result < 0)
            return result;
    }
}

static int gather_bytes(const struct gathering *gathering, struct unpacker *unpacker,
                        const struct member *member, bool *has_useful)
{
    struct spool *spool = gathering->spool;
    struct slice path = slice_of(spool->files.items[spool->files.count - 1].path);
    uint64_t useful_bytes = gathering->rules->max_bytes(path);
    uint64_t max_bytes = useful_bytes ? useful_bytes : LINK_TARGET_BYTES;
    *has_useful |= useful_bytes > 0;
    bool (*is_kept)(struct slice) =
        *has_useful ? gathering->rules->may_be_saved_trace : gathering->rules->is_last_resort;
    if (is_kept && is_kept(path))
        max_bytes = UINT64_MAX;
    int result = member->size > max_bytes ? 1 : copy_bytes(spool, unpacker, max_bytes);
    if (result == 0)
        return 0;
    if (result > 0)
        result = useful_bytes ? gather_refuse(gathering, path) : 0;
    spool_drop_last(spool);
    return result;
}

static int gather_member(const struct gathering *gathering, struct unpacker *unpacker,
                         struct slice folder, const struct member *member, bool *has_useful)
{
    // Only smemcap's folders say anything: they belong to the process's owner.
    if (member->type == MEMBER_OTHER || (member->type == MEMBER_FOLDER && !member->in_old_tar))
        return 0;
    int result = spool_add(gathering->spool, folder, member);
    if (result < 0)
        return result;
    return member->type == MEMBER_FILE ? gather_bytes(gathering, unpacker, member, has_useful)
                                       : spool_append(gathering->spool, member->target);
}

int gather_rest(const struct gathering *gathering, struct unpacker *unpacker, struct slice folder,
                struct member member)
{
    int result;
    do
        result = gather_member(gathering, unpacker, folder, &member, &(bool){true});
    while (result == 0 && (result = unpacker_next(unpacker, &member)) > 0);
    return result;
}

int gather_archive(const struct gathering *gathering, struct unpacker *unpacker,
                   struct member member)
{
    CLEANUP(buffer_done) struct buffer first_path = {0};
    int result = buffer_assign(&first_path, member.path);
    if (result < 0)
        return result;
    bool has_useful = false;
    while ((result = gather_member(gathering, unpacker, SLICE(""), &member, &has_useful)) == 0 &&
           (result = unpacker_next(unpacker, &member)) > 0)
        if (member.type != MEMBER_HARD_LINK && slice_equals(member.path, buffer_slice(&first_path)))
            gathering->spool->part++;
    return result;
}

static int unpack_into_spool(const struct gathering *gathering, struct spooled packed,
                             const char *name)
{
    struct spool_reader reader = spool_reader_of(gathering->spool, &packed);
    CLEANUP(unpacker_close) struct unpacker *unpacker = NULL;
    struct member member;
    int result =
        unpacker_open(spool_reader_source(&reader), name, gathering->spool->failure, &unpacker);
    if (result < 0 || (result = unpacker_next(unpacker, &member)) <= 0)
        return result;
    struct slice path = slice_of(packed.path);
    if (member.type != MEMBER_BARE)
        return gather_rest(gathering, unpacker, path_folder(path), member);
    path.size -= strlen(".gz");
    member = (struct member){.type = MEMBER_FILE, .path = path, .date_s = packed.date_s};
    return gather_member(gathering, unpacker, SLICE(""), &member, &(bool){true});
}

static int unpack(const struct gathering *gathering, struct spooled *packed)
{
    enum packing packing = gathering->rules->packing(slice_of(packed->path));
    if (packing == PACKING_KEEP)
        packed->path[strlen(packed->path) - strlen(".gz")] = '\0';
    if (packing != PACKING_UNPACK)
        return 0;
    CLEANUP(buffer_done) struct buffer name = {0};
    int result = buffer_printf(&name, "%s: %s", gathering->name, packed->path);
    if (result == 0)
        result = unpack_into_spool(gathering, *packed, name.data);
    return result == ERROR_CUT ? unpacker_cut_short(name.data, gathering->spool->failure) : result;
}

int gather_finish(const struct gathering *gathering, size_t first)
{
    struct spool *spool = gathering->spool;
    size_t last_part = spool->part;
    int damage = 0;
    int result = 0;
    for (size_t i = first, end = spool->files.count; i < end && result == 0; i++) {
        struct spooled *file = &spool->files.items[i];
        spool->part = file->part;
        if (file->type == MEMBER_FILE)
            result = unpack(gathering, file);
        if (result == -EBADMSG) {
            damage = result;
            result = 0;
        }
    }
    spool->part = last_part;
    if (result == 0)
        result = spool_settle(spool, first);
    return result < 0 ? result : damage;
}
