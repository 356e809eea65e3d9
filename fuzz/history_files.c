#include "fuzz/history_files.h"

#include "fuzz/harness.h"

#include <xxhash.h>

#define NUMBER_BITS 28

static void made_file_done(void *value)
{
    buffer_done(&((struct made_file *)value)->bytes);
}

void made_files_done(struct made_files *files)
{
    idmap_clear(&files->map, made_file_done);
}

bool made_files_accept(const struct file_id *id)
{
    return (id->pid | id->number) >> NUMBER_BITS == 0 && file_kinds[id->kind].max_bytes > 0;
}

static uint64_t key_of(struct file_id id)
{
    uint64_t number = (uint64_t)id.number;
    if (id.kind == FILE_FTRACE_FORMAT)
        number = XXH3_64bits(id.event.data, id.event.size) % BIT(NUMBER_BITS);
    return ((uint64_t)id.pid << 8 | id.kind) << NUMBER_BITS | number;
}

struct made_file *made_files_find(const struct made_files *files, struct file_id id)
{
    return idmap_find(&files->map, key_of(id));
}

struct made_file *made_files_obtain(struct made_files *files, struct file_id id)
{
    struct made_file *file = idmap_obtain(&files->map, key_of(id), sizeof *file);
    REQUIRE(file);
    file->id = id;
    return file;
}

void made_files_remove(struct made_files *files, struct made_file *file)
{
    made_file_done(file);
    idmap_remove(&files->map, file);
}

void made_files_overlay(struct made_files *files, const struct made_files *overlay)
{
    IDMAP_FOR_EACH (const struct made_file, upper, &overlay->map) {
        struct made_file *file = made_files_obtain(files, upper->id);
        if (upper->is_missing)
            made_files_remove(files, file);
        else
            REQUIRE(buffer_assign(&file->bytes, buffer_slice(&upper->bytes)) == 0);
    }
}
