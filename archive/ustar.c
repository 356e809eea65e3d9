#include "archive/ustar.h"

#include <assert.h>

struct header {
    char name[100];
    char mode[8];
    char uid[8];
    char gid[8];
    char size[12];
    char date[12];
    char checksum[8];
    char type;
    char target[100];
    char magic[8];
    char owners_and_device[80];
    char prefix[155];
    char padding[12];
};

static_assert(sizeof(struct header) == USTAR_BLOCK_BYTES, "a header is one block");

#define MAGIC                                                                                      \
    "ustar\0"                                                                                      \
    "00"

static unsigned sum_of(const char *bytes, size_t size)
{
    // Half a block cannot overflow 16 bits, which lets the compiler add many bytes at once.
    uint16_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum = (uint16_t)(sum + (unsigned char)bytes[i]);
    return sum;
}

// Only as writers spell it today: digits, then a blank or a NUL.
static bool take_octal(const char *field, size_t size, uint64_t *number)
{
    size_t at = 0;
    uint64_t value = 0;
    for (; at < size && field[at] >= '0' && field[at] <= '7'; at++)
        value = value * 8 + (uint64_t)(field[at] - '0');
    *number = value;
    return at > 0 && at < size && (field[at] == ' ' || field[at] == '\0');
}

#define TAKE_OCTAL(field, number) take_octal(field, sizeof(field), number)

static void take_path(const struct header *header, struct ustar_file *file)
{
    size_t size = 0;
    if (header->prefix[0]) {
        size = strnlen(header->prefix, sizeof header->prefix);
        memcpy(file->path, header->prefix, size);
        if (file->path[size - 1] != '/')
            file->path[size++] = '/';
    }
    memcpy(file->path + size, header->name, sizeof header->name);
    file->path_size = size + strnlen(header->name, sizeof header->name);
    file->path[file->path_size] = '\0';
}

enum ustar_block ustar_parse(const char block[USTAR_BLOCK_BYTES], struct ustar_file *file)
{
    const size_t half = USTAR_BLOCK_BYTES / 2;
    unsigned sum = sum_of(block, half) + sum_of(block + half, half);
    if (sum == 0)
        return USTAR_ZEROS;

    const struct header *header = (const struct header *)block;
    sum += ' ' * (unsigned)sizeof header->checksum;
    sum -= sum_of(header->checksum, sizeof header->checksum);
    uint64_t checksum;
    uint64_t date_s;
    uint64_t uid;
    if (header->type != '0' || memcmp(header->magic, MAGIC, sizeof header->magic) != 0 ||
        !TAKE_OCTAL(header->checksum, &checksum) || checksum != sum ||
        !TAKE_OCTAL(header->size, &file->size) || !TAKE_OCTAL(header->date, &date_s) ||
        !TAKE_OCTAL(header->uid, &uid))
        return USTAR_OTHER;
    file->date_s = (int64_t)date_s;
    file->uid = (int64_t)uid;
    take_path(header, file);
    // Some writers mark a folder only by its final slash.
    return file->path_size > 0 && file->path[file->path_size - 1] != '/' ? USTAR_FILE : USTAR_OTHER;
}
