#include "fuzz/archive_script.h"

#include "archive/ustar.h"
#include "fuzz/harness.h"
#include "snapshot/format/entries.h"
#include "snapshot/format/fields.h"
#include "snapshot/format/layout.h"

#include <inttypes.h>

#define MOST_NAME_BYTES 512

// Offsets in a header.
enum {
    NAME_BYTES = 100,
    UID_AT = 108,
    SIZE_AT = 124,
    DATE_AT = 136,
    CHECKSUM_AT = 148,
    TYPE_AT = 156,
    TARGET_AT = 157,
    MAGIC_AT = 257
};

struct builder {
    struct buffer *tar;
    uint64_t files_checksum;
    struct buffer text;
};

static const char zeros[2 * USTAR_BLOCK_BYTES]; // end an archive

// These two give the sum of the bytes that they put.
static unsigned put_text(char *field, struct slice text)
{
    unsigned sum = 0;
    for (size_t i = 0; i < MIN(text.size, NAME_BYTES); i++)
        sum += (unsigned char)(field[i] = text.data[i]);
    return sum;
}

static unsigned put_octal(char *field, size_t digits, size_t number)
{
    unsigned sum = 0;
    for (; digits > 0; digits--, number /= 8)
        sum += (unsigned char)(field[digits - 1] = (char)('0' + number % 8));
    return sum;
}

// libarchive's writer would take an eighth of each run.
static void write_member(struct buffer *tar, char type, struct slice path, struct slice target,
                         struct slice bytes)
{
    char header[USTAR_BLOCK_BYTES] = {[TYPE_AT] = type};
    unsigned sum = (unsigned char)type + ' ' * (TYPE_AT - CHECKSUM_AT);
    sum += put_text(header, path) + put_text(header + TARGET_AT, target);
    sum += put_text(header + MAGIC_AT, SLICE("ustar\00000"));
    sum += put_octal(header + UID_AT, 1, 0) + put_octal(header + DATE_AT, 1, 0);
    sum += put_octal(header + SIZE_AT, DATE_AT - SIZE_AT - 1, bytes.size);
    put_octal(header + CHECKSUM_AT, TYPE_AT - CHECKSUM_AT - 1, sum);
    REQUIRE(buffer_append(tar, (struct slice){header, sizeof header}) == 0);
    REQUIRE(buffer_append(tar, bytes) == 0);
    REQUIRE(buffer_append(tar, (struct slice){zeros, -bytes.size % sizeof header}) == 0);
}

// GNU's way, in a member before the one that it is for.
static void write_long_name(struct buffer *tar, char type, struct slice name)
{
    if (name.size > NAME_BYTES)
        write_member(tar, type, SLICE("././@LongLink"), SLICE(""),
                     (struct slice){name.data, MIN(name.size, MOST_NAME_BYTES)});
}

static struct slice with_checksums(struct builder *builder, char type, struct slice path,
                                   struct slice bytes)
{
    struct entry_name name;
    if (!entry_name_parse(path, &name))
        return bytes;
    if (name.role == ENTRY_FILE)
        builder->files_checksum += frame_file_checksum(name.path, bytes);
    if (type != 's')
        return bytes;
    REQUIRE(buffer_assign(&builder->text, bytes) == 0);
    if (name.role == ENTRY_FRAME) {
        REQUIRE(buffer_printf(&builder->text, "files_checksum %" PRIx64 "\n",
                              builder->files_checksum) == 0);
        builder->files_checksum = 0;
    }
    REQUIRE(fields_seal(&builder->text) == 0);
    return buffer_slice(&builder->text);
}

static void add_member(struct builder *builder, char type, struct slice path, struct slice bytes)
{
    write_long_name(builder->tar, 'L', path);
    if (type == 'h' || type == 'l') {
        struct slice target = fields_split(&bytes, '\n');
        write_long_name(builder->tar, 'K', target);
        write_member(builder->tar, type == 'h' ? '1' : '2', path, target, SLICE(""));
    } else if (type == 'd') {
        write_member(builder->tar, '5', path, SLICE(""), SLICE(""));
    } else {
        write_member(builder->tar, '0', path, SLICE(""),
                     with_checksums(builder, type, path, bytes));
    }
}

static struct buffer *begin_archive(struct scripted_archives *archives)
{
    struct buffer *tar = &archives->bytes[archives->count++];
    tar->size = 0;
    return tar;
}

const struct scripted_archives *archive_script_run(struct slice script)
{
    static struct scripted_archives archives;
    archives.count = 0;
    struct builder builder = {.tar = begin_archive(&archives)};
    while (script.size > 0) {
        const char *next = memmem(script.data, script.size, "\n@", 2);
        struct slice member = {script.data, next ? (size_t)(next - script.data) + 1 : script.size};
        script = (struct slice){script.data + member.size, script.size - member.size};
        struct slice path = fields_split(&member, '\n');
        struct slice tag = fields_split(&path, ' ');
        if (tag.size == 2 && tag.data[1] == 'n' && archives.count < MOST_SCRIPTED_ARCHIVES)
            builder.tar = begin_archive(&archives);
        else if (tag.size == 2 && path.size > 0 && path.data[0])
            add_member(&builder, tag.data[1], path, member);
    }
    for (size_t i = 0; i < archives.count; i++)
        REQUIRE(buffer_append(&archives.bytes[i], (struct slice){zeros, sizeof zeros}) == 0);
    buffer_done(&builder.text);
    return &archives;
}
