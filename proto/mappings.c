// A process's mappings, for Perfetto's profiler_smaps table.
#include "proto/encoder.h"

#define PROTECTION_EXECUTE 1
#define PROTECTION_WRITE 2
#define PROTECTION_READ 4
#define RECORDING_TYPE_STANDALONE 1

static const struct {
    enum smaps_field figure;
    uint32_t field_number;
} figures[] = {
    {SMAPS_PRIVATE_DIRTY, 3}, {SMAPS_SWAP, 4},          {SMAPS_PRIVATE_CLEAN, 11},
    {SMAPS_SHARED_DIRTY, 12}, {SMAPS_SHARED_CLEAN, 13}, {SMAPS_LOCKED, 14},
    {SMAPS_PSS, 15},
};

static uint32_t protection_flags(const char *permissions)
{
    return (permissions[0] == 'r' ? PROTECTION_READ : 0U) |
           (permissions[1] == 'w' ? PROTECTION_WRITE : 0U) |
           (permissions[2] == 'x' ? PROTECTION_EXECUTE : 0U);
}

// A list is whole or empty.
static void pack_figure(struct arena *arena, const struct mappings *mappings,
                        enum smaps_field field, uint64_t **kb, size_t *count)
{
    *kb = arena_take(arena, mappings->list.count, sizeof **kb);
    for (size_t i = 0; *kb && i < mappings->list.count; i++) {
        if (!(mappings->list.items[i].usage.present & BIT(field)))
            return;
        (*kb)[i] = mappings->list.items[i].usage.kb[field];
    }
    *count = mappings->list.count;
}

// From version 57, Perfetto reads this in place of the entries, and only this has RSS.
static void pack(struct arena *arena, const struct mappings *mappings, const Pb__SmapsPacket *smaps,
                 Pb__SmapsPacket__Packed *packed)
{
    size_t count = smaps->n_entries;
    packed->string_table = arena_take(arena, count + 1, sizeof *packed->string_table);
    packed->name_id = arena_take(arena, count, sizeof *packed->name_id);
    packed->size = arena_take(arena, count, sizeof *packed->size);
    if (arena->failed)
        return;
    packed->n_name_id = packed->n_size = count;
    packed->string_table[packed->n_string_table++] = (ProtobufCBinaryData){0, (uint8_t *)""};
    for (size_t i = 0; i < count; i++) {
        struct slice path = mappings->list.items[i].path;
        if (path.size > 0 && (i == 0 || !slice_equals(path, mappings->list.items[i - 1].path)))
            packed->string_table[packed->n_string_table++] = smaps->entries[i]->path;
        packed->name_id[i] = path.size > 0 ? (uint32_t)packed->n_string_table - 1 : 0;
        packed->size[i] = smaps->entries[i]->size_kb;
    }
#define PACK(list, field) pack_figure(arena, mappings, field, &packed->list, &packed->n_##list)
    PACK(rss, SMAPS_RSS);
    PACK(anonymous, SMAPS_ANONYMOUS);
    PACK(swap, SMAPS_SWAP);
    PACK(shared_clean, SMAPS_SHARED_CLEAN);
    PACK(shared_dirty, SMAPS_SHARED_DIRTY);
    PACK(private_clean, SMAPS_PRIVATE_CLEAN);
    PACK(private_dirty, SMAPS_PRIVATE_DIRTY);
    PACK(locked, SMAPS_LOCKED);
    PACK(pss, SMAPS_PSS);
    PACK(pss_dirty, SMAPS_PSS_DIRTY);
    PACK(swap_pss, SMAPS_SWAP_PSS);
#undef PACK
}

int mappings_write(struct encoder *encoder, const struct process *process)
{
    if (!process->mappings.changed)
        return 0;
    struct arena *arena = &encoder->arena;
    Pb__SmapsPacket smaps = PB__SMAPS_PACKET__INIT;
    SET_FIELD(&smaps, pid, (uint32_t)process->key.pid);
    smaps.entries = ARENA_POINTERS(arena, process->mappings.list.count);
    for (size_t i = 0; i < process->mappings.list.count; i++) {
        const struct smaps_mapping *mapping = &process->mappings.list.items[i];
        Pb__SmapsPacket__Entry *entry = arena_message(arena, &pb__smaps_packet__entry__descriptor);
        if (arena->failed)
            return -ENOMEM;
        SET_FIELD(entry, path, arena_text(arena, mapping->path));
        SET_FIELD(entry, start_address, mapping->start);
        SET_FIELD(entry, size_kb, (mapping->end - mapping->start) / KIB);
        SET_FIELD(entry, protection_flags, protection_flags(mapping->permissions));
        for (size_t j = 0; j < COUNT_OF(figures); j++)
            if (mapping->usage.present & BIT(figures[j].figure))
                message_set_number(&entry->base, figures[j].field_number,
                                   mapping->usage.kb[figures[j].figure]);
        smaps.entries[smaps.n_entries++] = entry;
    }
    Pb__SmapsPacket__Packed packed = PB__SMAPS_PACKET__PACKED__INIT;
    if (encoder->manifest->trace_level >= 1 && smaps.n_entries > 0) {
        pack(arena, &process->mappings, &smaps, &packed);
        smaps.packed_entries = &packed;
        SET_FIELD(&smaps, recording_type, RECORDING_TYPE_STANDALONE);
    }
    Pb__TracePacket packet = PB__TRACE_PACKET__INIT;
    packet.smaps_packet = &smaps;
    return encoder_write(encoder, &packet);
}
