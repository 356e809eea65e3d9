#include "proto/arena.h"

#include "base/text.h"

#include <stdlib.h>

#define FIRST_BLOCK_BYTES (2 * KIB)
#define BLOCK_BYTES (32 * KIB)

struct arena_block {
    struct arena_block *older;
    size_t size;
    _Alignas(uint64_t) char data[];
};

static void free_blocks(struct arena_block *block)
{
    while (block) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void arena_done(struct arena *arena)
{
    free_blocks(arena->blocks);
}

void arena_reset(struct arena *arena)
{
    if (arena->blocks) {
        free_blocks(arena->blocks->older);
        arena->blocks->older = NULL;
    }
    arena->used = 0;
    arena->failed = false;
}

void *arena_take(struct arena *arena, size_t count, size_t size)
{
    if (count > BUFFER_MAX_BYTES / size) {
        arena->failed = true;
        return NULL;
    }
    size_t bytes = (count * size + sizeof(uint64_t) - 1) / sizeof(uint64_t) * sizeof(uint64_t);
    if (!arena->blocks || bytes > arena->blocks->size - arena->used) {
        size_t block_bytes = MAX(bytes, (size_t)(arena->blocks ? BLOCK_BYTES : FIRST_BLOCK_BYTES));
        struct arena_block *block = malloc(sizeof *block + block_bytes);
        if (!block) {
            arena->failed = true;
            return NULL;
        }
        *block = (struct arena_block){arena->blocks, block_bytes};
        arena->blocks = block;
        arena->used = 0;
    }
    arena->used += bytes;
    return arena->blocks->data + arena->used - bytes;
}

ProtobufCBinaryData arena_text(struct arena *arena, struct slice bytes)
{
    char *text = arena_take(arena, bytes.size, TEXT_MAX_GROWTH);
    if (!text)
        return (ProtobufCBinaryData){0, NULL};
    return (ProtobufCBinaryData){text_from_bytes(bytes, text), (uint8_t *)text};
}

void *arena_message(struct arena *arena, const ProtobufCMessageDescriptor *descriptor)
{
    void *message = arena_take(arena, 1, descriptor->sizeof_message);
    if (message)
        protobuf_c_message_init(descriptor, message);
    return message;
}
