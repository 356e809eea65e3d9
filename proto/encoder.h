// What the parts of the Perfetto sink share. Each part writes one kind of packet.
#pragma once

#include "engine/sink.h"
#include "proto/arena.h"
#include "proto/packet.h"

// Sets an optional field of a protobuf-c message.
#define SET_FIELD(message, field, ...)                                                             \
    ((message)->has_##field = true, (message)->field = (__VA_ARGS__))

struct encoder {
    struct packet_writer writer;
    struct arena arena;
    const struct manifest *manifest;
    const struct frame_changes *sample;
    uint64_t ts_ns;             // of the next packet
    uint64_t described_details; // the last such group that this frame has described
};

struct process_list {
    const struct process *const *items;
    size_t count;
};

// Writes the packet at `ts_ns`, and resets the arena.
MUST_CHECK int encoder_write(struct encoder *encoder, Pb__TracePacket *packet);

// Resets the arena when there turned out to be nothing to write.
MUST_CHECK int encoder_discard(struct encoder *encoder);

// Sets an optional 64-bit field by its number, which the schema must have.
void message_set_number(ProtobufCMessage *message, uint32_t field_number, uint64_t value);

MUST_CHECK int system_write_preamble(struct encoder *encoder);
MUST_CHECK int system_write_frequencies(struct encoder *encoder);
bool system_has_field(enum metric metric); // in SysStats
MUST_CHECK int system_write_stats(struct encoder *encoder);
MUST_CHECK int tracks_write_process(struct encoder *encoder, const struct process *process);
MUST_CHECK int tracks_write_counters(struct encoder *encoder, const struct process *process);
MUST_CHECK int process_tree_write(struct encoder *encoder, struct process_list processes);
MUST_CHECK int process_stats_write(struct encoder *encoder, struct process_list processes);
MUST_CHECK int process_stats_write_zeros(struct encoder *encoder, int32_t pid, uint64_t metrics);
MUST_CHECK int mappings_write(struct encoder *encoder, const struct process *process);
MUST_CHECK int subjects_write(struct encoder *encoder);
MUST_CHECK int incidents_write_kill(struct encoder *encoder, const struct kill *kill);
MUST_CHECK int incidents_write_command(struct encoder *encoder,
                                       const struct command_outcome *command);
MUST_CHECK int incidents_write_gap(struct encoder *encoder, const struct gap *gap);
