#include "snapshot/read/entry_order.h"

#include "archive/gather.h"

#include <stdlib.h>

struct sorted_entry {
    uint64_t frame; // past any other for the end
    enum entry_role role;
    const struct spooled *file;
};

static int compare_entries(const void *a, const void *b)
{
    const struct sorted_entry *left = a;
    const struct sorted_entry *right = b;
    if (left->frame != right->frame)
        return ORDER_OF(left->frame, right->frame);
    return left->role != right->role ? ORDER_OF(left->role, right->role)
                                     : ORDER_OF(left->file, right->file);
}

static int take_spooled(struct decoder *decoder, const struct spool *spool,
                        const struct spooled *file, struct buffer *bytes)
{
    struct entry_name entry;
    struct slice path = slice_of(file->path);
    entry_name_parse(path, &entry);
    if (file->size > entry_max_bytes(&entry))
        return entry.role == ENTRY_UNKNOWN_FILE
                   ? 0
                   : member_refuse(decoder->name, path, entry_max_bytes(&entry), spool->failure);
    int result = spool_read(spool, file, bytes);
    return result < 0 ? result : decoder_take(decoder, &entry, buffer_slice(bytes));
}

int entries_sort(struct decoder *decoder, const struct spool *spool, struct spool_range files,
                 const struct slice *prefix)
{
    struct sorted_entry *entries = calloc(files.end - files.first + 1, sizeof *entries);
    if (!entries)
        return -ENOMEM;
    size_t count = 0;
    for (size_t i = files.first; i < files.end; i++) {
        const struct spooled *file = &spool->files.items[i];
        struct entry_name entry;
        if (file->type == MEMBER_FILE && entry_name_parse(slice_of(file->path), &entry) &&
            entry.role != ENTRY_MANIFEST && (!prefix || slice_equals(entry.prefix, *prefix)))
            entries[count++] = (struct sorted_entry){
                entry.role == ENTRY_END ? UINT64_MAX : entry.frame, entry.role, file};
    }
    qsort(entries, count, sizeof *entries, compare_entries);

    CLEANUP(buffer_done) struct buffer bytes = {0};
    decoder_expect_order(decoder);
    int result = 0;
    for (size_t i = 0; i < count && result == 0; i++)
        result = take_spooled(decoder, spool, entries[i].file, &bytes);
    free(entries);
    return result;
}

// `member`, whose bytes have been read, is the first that was out of turn.
static int sort_the_rest(struct decoder *decoder, struct opened_input *input, struct spool *spool,
                         struct member member, struct slice bytes)
{
    struct gathering gathering = read_context_gathering(decoder->reading, spool, input->name);
    struct spool_range files = {.first = spool->files.count};
    int result = spool_add(spool, SLICE(""), &member);
    if (result < 0 || (result = spool_append(spool, bytes)) < 0)
        return result;
    int damage = unpacker_next(input->unpacker, &member);
    if (damage > 0)
        damage = gather_rest(&gathering, input->unpacker, SLICE(""), member);
    result = spool_settle(spool, files.first);
    files.end = spool->files.count;
    if (result == 0)
        result = entries_sort(decoder, spool, files, NULL);
    return result < 0 ? result : damage;
}

// Segments may come down one pipe, one after another.
static int begin_next_snapshot(struct decoder *decoder, struct opened_input *input,
                               struct slice text)
{
    decoder_end_snapshot(decoder);
    int result =
        decoder_parse_manifest(input->name, text, input->opening, decoder->reading->failure);
    return result < 0 ? result : decoder_begin_snapshot(decoder, input->name, input->opening);
}

int entries_stream(struct decoder *decoder, struct opened_input *input, struct spool *spool)
{
    struct member member;
    int result;
    while ((result = unpacker_next(input->unpacker, &member)) > 0) {
        struct entry_name entry;
        if (member.type != MEMBER_FILE || !entry_name_parse(member.path, &entry) ||
            (entry.role == ENTRY_UNKNOWN_FILE && member.size > entry_max_bytes(&entry)))
            continue;
        struct slice bytes;
        result = unpacker_bytes(input->unpacker, entry_max_bytes(&entry), &bytes);
        if (result == 0)
            result = entry.role == ENTRY_MANIFEST ? begin_next_snapshot(decoder, input, bytes)
                                                  : decoder_take(decoder, &entry, bytes);
        if (result == DECODER_OUT_OF_TURN)
            return sort_the_rest(decoder, input, spool, member, bytes);
        if (result < 0)
            break;
    }
    return result;
}
