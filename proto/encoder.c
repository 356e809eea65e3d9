#include "proto/encoder.h"

int encoder_write(struct encoder *encoder, Pb__TracePacket *packet)
{
    SET_FIELD(packet, timestamp, encoder->ts_ns);
    int result = encoder->arena.failed ? -ENOMEM : packet_write(&encoder->writer, packet);
    arena_reset(&encoder->arena);
    return result;
}

int encoder_discard(struct encoder *encoder)
{
    int result = encoder->arena.failed ? -ENOMEM : 0;
    arena_reset(&encoder->arena);
    return result;
}

void message_set_number(ProtobufCMessage *message, uint32_t field_number, uint64_t value)
{
    const ProtobufCFieldDescriptor *field =
        protobuf_c_message_descriptor_get_field(message->descriptor, field_number);
    const protobuf_c_boolean present = true;
    memcpy((char *)message + field->quantifier_offset, &present, sizeof present);
    memcpy((char *)message + field->offset, &value, sizeof value);
}
