#include "snapshot/read/entry_order.h"

#include "snapshot/read/seek.h"

#include <stdlib.h>

static int compare_entries(const void *a, const void *b)
{
    const struct sorted_entry *left = a;
    const struct sorted_entry *right = b;
    if (left->frame != right->frame)
        return ORDER_OF(left->frame, right->frame);
    return left->role != right->role ? ORDER_OF(left->role, right->role)
                                     : ORDER_OF(left->file, right->file);
}

// The entries of `files` that have `prefix`, or all of them if that is NULL.
static int sort_entries(struct entry_order *order, struct spool_range files,
                        const struct slice *prefix)
{
    int result = LIST_RESERVE(&order->sorted, files.end - files.first + 1);
    if (result < 0)
        return result;
    for (size_t i = files.first; i < files.end; i++) {
        const struct spooled *file = &order->spool->files.items[i];
        struct entry_name entry;
        if (file->type == MEMBER_FILE && entry_name_parse(slice_of(file->path), &entry) &&
            entry.role != ENTRY_MANIFEST && (!prefix || slice_equals(entry.prefix, *prefix)))
            order->sorted.items[order->sorted.count++] = (struct sorted_entry){
                entry.role == ENTRY_END ? UINT64_MAX : entry.frame, entry.role, i};
    }
    qsort(order->sorted.items, order->sorted.count, sizeof(struct sorted_entry), compare_entries);
    order->is_sorted = true;
    return 0;
}

static bool is_passed_over(const struct entry_order *order, const struct entry_name *entry)
{
    return entry->frame < order->first_frame && entry->role != ENTRY_MANIFEST &&
           entry->role != ENTRY_END;
}

// This and take_streamed give 1 after an entry, and 0 if there is none.
static int take_sorted(struct entry_order *order, struct decoder *decoder)
{
    if (order->next_sorted == order->sorted.count)
        return order->damage;
    const struct spool *spool = order->spool;
    const struct spooled *file =
        &spool->files.items[order->sorted.items[order->next_sorted++].file];
    struct entry_name entry;
    struct slice path = slice_of(file->path);
    entry_name_parse(path, &entry);
    if (is_passed_over(order, &entry))
        return 1;
    if (file->size > entry_max_bytes(&entry))
        return entry.role == ENTRY_UNKNOWN_FILE
                   ? 1
                   : member_refuse(decoder->name, path, entry_max_bytes(&entry), spool->failure);
    decoder_expect_order(decoder);
    int result = spool_read(spool, file, &order->bytes);
    if (result == 0)
        result = decoder_take(decoder, &entry, buffer_slice(&order->bytes));
    return result < 0 ? result : 1;
}

// `member`, whose bytes have been read, is the first that was out of turn.
static int sort_the_rest(struct entry_order *order, const struct read_context *reading,
                         struct member member, struct slice bytes)
{
    struct spool *spool = order->spool;
    struct unpacker *unpacker = order->input->unpacker;
    struct gathering gathering = read_context_gathering(reading, spool, order->input->name);
    size_t first = spool->files.count;
    int result = spool_add(spool, SLICE(""), &member);
    if (result < 0 || (result = spool_append(spool, bytes)) < 0)
        return result;
    order->damage = unpacker_next(unpacker, &member);
    if (order->damage > 0)
        order->damage = gather_rest(&gathering, unpacker, SLICE(""), member);
    result = spool_settle(spool, first);
    return result < 0 ? result
                      : sort_entries(order, (struct spool_range){first, spool->files.count}, NULL);
}

// Segments may come down one pipe, one after another.
static int begin_next_snapshot(struct entry_order *order, struct decoder *decoder,
                               struct slice text)
{
    struct opened_input *input = order->input;
    decoder_end_snapshot(decoder);
    order->first_frame = 0;
    int result =
        decoder_parse_manifest(input->name, text, input->opening, decoder->reading->failure);
    return result < 0 ? result : decoder_begin_snapshot(decoder, input->name, input->opening);
}

static int take_streamed(struct entry_order *order, struct decoder *decoder)
{
    struct unpacker *unpacker = order->input->unpacker;
    struct member member;
    struct entry_name entry;
    int result = unpacker_next(unpacker, &member);
    if (result <= 0 || member.type != MEMBER_FILE || !entry_name_parse(member.path, &entry) ||
        is_passed_over(order, &entry) ||
        (entry.role == ENTRY_UNKNOWN_FILE && member.size > entry_max_bytes(&entry)))
        return result;
    struct slice bytes;
    result = unpacker_bytes(unpacker, entry_max_bytes(&entry), &bytes);
    if (result == 0)
        result = entry.role == ENTRY_MANIFEST ? begin_next_snapshot(order, decoder, bytes)
                                              : decoder_take(decoder, &entry, bytes);
    if (result == DECODER_OUT_OF_TURN)
        result = sort_the_rest(order, decoder->reading, member, bytes);
    return result < 0 ? result : 1;
}

int entry_order_next_frame(struct entry_order *order, struct decoder *decoder)
{
    uint64_t frames_before = decoder->frames_given;
    int result;
    do
        result = order->is_sorted ? take_sorted(order, decoder) : take_streamed(order, decoder);
    while (result > 0 && decoder->frames_given == frames_before);
    if (result != 0 && result != ERROR_CUT)
        return result;
    int damage = order->input->damage;
    if (damage != -EBADMSG)
        decoder_end_snapshot(decoder);
    return damage == ERROR_CUT ? 0 : damage;
}

// Gives 1 with the last key frame at or before `ts_ns`, or 0 if there is none.
static int seek_sorted(struct entry_order *order, uint64_t ts_ns, struct key_place *place)
{
    struct note_list storage = {0};
    bool found = false;
    int result = 0;
    for (size_t i = 0; i < order->sorted.count && result == 0; i++) {
        const struct sorted_entry *sorted = &order->sorted.items[i];
        const struct spooled *file = &order->spool->files.items[sorted->file];
        struct frame_entry entry;
        if (sorted->role != ENTRY_FRAME ||
            file->size > entry_max_bytes(&(struct entry_name){.role = ENTRY_FRAME}))
            continue;
        result = spool_read(order->spool, file, &order->bytes);
        if (result == 0)
            result = frame_entry_parse(buffer_slice(&order->bytes), &storage, &entry);
        if (result != 0 || entry.frame.start_ns > ts_ns)
            break;
        if (!entry.aborted && entry.frame.kind == FRAME_KEY) {
            place->frame = sorted->frame;
            found = true;
        }
    }
    free(storage.notes.items);
    return result < 0 && result != -EINVAL ? result : found;
}

int entry_order_open(struct entry_order *order, const struct listed_snapshot *snapshot,
                     uint64_t ts_ns, struct spool *spool, struct decoder *decoder)
{
    struct opened_input *input = snapshot->input;
    const struct placement *placement = &snapshot->opening.placement;
    *order =
        (struct entry_order){.input = input, .spool = spool, .spooled_before = spool->files.count};
    struct key_place place = {.offset = input->base};
    bool seeks = ts_ns > placement->start_ns;
    int found;
    if (input->kind == INPUT_SPOOLED) {
        found = sort_entries(order, snapshot->files, &snapshot->prefix);
        if (found == 0 && seeks)
            found = seek_sorted(order, ts_ns, &place);
    } else {
        found = opened_input_wake(input);
        if (found <= 0)
            return found;
        struct snapshot_bytes bytes = {input->fd, input->base, input->end, placement};
        found = seeks && input->is_regular ? seek_key_frame(bytes, ts_ns, &place) : 0;
        if (found < 0)
            return failure_set_errno(spool->failure, found, "cannot read %s", input->name);
        int result = opened_input_go_to(input, found ? place.offset : input->base);
        if (result < 0)
            return result;
    }
    int result =
        found < 0 ? found : decoder_begin_snapshot(decoder, input->name, &snapshot->opening);
    if (found > 0) {
        order->first_frame = place.frame;
        decoder_skip_to(decoder, place.frame);
    }
    return result < 0 ? result : 1;
}

void entry_order_close(struct entry_order *order)
{
    if (!order->input)
        return;
    opened_input_rest(order->input);
    while (order->spool->files.count > order->spooled_before)
        spool_drop_last(order->spool);
    free(order->sorted.items);
    buffer_done(&order->bytes);
    *order = (struct entry_order){0};
}
