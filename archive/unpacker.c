#include "archive/unpacker.h"

#include "archive/decompressor.h"
#include "archive/ustar.h"
#include "base/buffer.h"
#include "base/input_limits.h"
#include "base/quantity.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <stdlib.h>

// In the present member. A gap between the two offsets is a hole in a sparse file.
struct position {
    uint64_t given;
    uint64_t ahead_at;
    struct slice ahead;
    bool ended;
};

// Ordinary ustar files are taken straight from the decompressor. From the first header that is
// anything else, libarchive has the rest.
struct direct {
    bool has_member;
    struct slice unread; // of the decompressor's last block
    uint64_t left;       // of the member's bytes
    size_t padding;
    struct slice header; // in `joined_header` if it spans blocks
    char joined_header[USTAR_BLOCK_BYTES];
    struct ustar_file file;
};

struct unpacker {
    const char *name;
    struct failure *failure;
    struct decompressor *decompressor;
    struct direct direct;
    struct archive *archive; // NULL until it is needed
    locale_t utf8;           // NULL where it is not installed
    int source_error;
    bool source_ended;
    struct member member;
    struct position position;
    uint64_t hole_bytes;
    struct buffer joined;
};

// Gives false at the end, and after an error.
static bool refill(struct unpacker *unpacker)
{
    struct slice *unread = &unpacker->direct.unread;
    if (unread->size == 0 && unpacker->source_error == 0) {
        unpacker->source_error = decompressor_next(unpacker->decompressor, unread);
        unpacker->source_ended = unpacker->source_error == 0 && unread->size == 0;
    }
    return unread->size > 0;
}

static struct slice take_unread(struct direct *direct, uint64_t most)
{
    struct slice taken = {direct->unread.data, (size_t)MIN(direct->unread.size, most)};
    direct->unread = (struct slice){taken.data + taken.size, direct->unread.size - taken.size};
    return taken;
}

static la_ssize_t give_block(struct archive *archive, void *context, const void **data)
{
    (void)archive;
    struct unpacker *unpacker = context;
    struct slice block = unpacker->direct.header;
    unpacker->direct.header.size = 0;
    if (block.size == 0 && refill(unpacker))
        block = take_unread(&unpacker->direct, UINT64_MAX);
    if (block.size == 0 && unpacker->source_error < 0)
        return ARCHIVE_FATAL;
    *data = block.data;
    return (la_ssize_t)block.size;
}

static int describe_error(struct unpacker *unpacker)
{
    struct failure *failure = unpacker->failure;
    int error = unpacker->source_error;
    if (error == -E2BIG)
        return failure_set(failure, error, "%s needs a zstd window past the limit of %s",
                           unpacker->name, quantity_format_size(BIT(LIMIT_ZSTD_WINDOW_LOG)).text);
    if (error == -EBADMSG)
        return failure_set(failure, error, "%s is damaged: bad %s data", unpacker->name,
                           decompressor_format(unpacker->decompressor));
    if (error < 0)
        return failure_set_errno(failure, error, "cannot read %s", unpacker->name);
    if (unpacker->archive && archive_errno(unpacker->archive) == ENOMEM)
        return -ENOMEM;
    if (unpacker->source_ended)
        return ERROR_CUT;
    const char *cause = archive_error_string(unpacker->archive);
    cause = cause ? cause : "bad data";
    return failure_set(failure, -EBADMSG, "%s is damaged: %.*s", unpacker->name,
                       (int)strcspn(cause, "\n"), cause);
}

// Each by name: others run programs, and so does one of these if it answers with a warning.
// gzip is for a file that a web server has compressed a second time.
static int enable_formats(struct unpacker *unpacker)
{
    static int (*const supports[])(struct archive *) = {
        archive_read_support_format_tar,   archive_read_support_filter_gzip,
        archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_format_raw,   archive_read_support_format_zip_streamable,
        archive_read_support_format_empty,
    };
    // What began as a tar stays one.
    size_t count = unpacker->direct.has_member ? 1 : COUNT_OF(supports);
    for (size_t i = 0; i < count; i++) {
        int status = supports[i](unpacker->archive);
        if (status == ARCHIVE_WARN)
            return failure_set(unpacker->failure, -ENOTSUP,
                               "cannot read %s: libarchive was built without zlib, bzip2 or xz",
                               unpacker->name);
        if (status != ARCHIVE_OK)
            return -ENOMEM;
    }
    // Zeros in the middle are then damage or a seam between archives, never a silent end.
    int status =
        archive_read_set_format_option(unpacker->archive, "tar", "read_concatenated_archives", "1");
    return status == ARCHIVE_OK ? 0 : -ENOMEM;
}

void unpacker_close(struct unpacker **unpacker)
{
    if (!*unpacker)
        return;
    archive_read_free((*unpacker)->archive);
    if ((*unpacker)->utf8)
        freelocale((*unpacker)->utf8);
    decompressor_free((*unpacker)->decompressor);
    buffer_done(&(*unpacker)->joined);
    free(*unpacker);
    *unpacker = NULL;
}

int unpacker_open(struct source source, const char *name, struct failure *failure,
                  struct unpacker **out)
{
    struct unpacker *unpacker = calloc(1, sizeof *unpacker);
    if (!unpacker)
        return -ENOMEM;
    unpacker->name = name;
    unpacker->failure = failure;
    unpacker->decompressor = decompressor_new(source);
    if (!unpacker->decompressor) {
        free(unpacker);
        return -ENOMEM;
    }
    *out = unpacker;
    return 0;
}

static int hand_over(struct unpacker *unpacker)
{
    unpacker->source_ended = false; // as far as libarchive has seen
    unpacker->archive = archive_read_new();
    unpacker->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    int result = unpacker->archive ? enable_formats(unpacker) : -ENOMEM;
    if (result == 0 &&
        archive_read_open(unpacker->archive, unpacker, NULL, give_block, NULL) != ARCHIVE_OK)
        result = describe_error(unpacker);
    return result;
}

static struct slice slice_or_empty(const char *text)
{
    return slice_of(text ? text : "");
}

static enum member_type type_of(struct archive_entry *entry, struct slice *target)
{
    *target = slice_or_empty(archive_entry_hardlink(entry));
    if (target->size > 0)
        return MEMBER_HARD_LINK;
    switch (archive_entry_filetype(entry)) {
    case AE_IFREG:
        return MEMBER_FILE;
    case AE_IFDIR:
        return MEMBER_FOLDER;
    case AE_IFLNK:
        *target = slice_or_empty(archive_entry_symlink(entry));
        return MEMBER_SYMLINK;
    default:
        return MEMBER_OTHER;
    }
}

static int next_from_library(struct unpacker *unpacker, struct member *member)
{
    struct archive_entry *entry;
    // libarchive drops a zip's name that the thread's locale cannot spell.
    locale_t callers = uselocale(unpacker->utf8);
    int status = archive_read_next_header(unpacker->archive, &entry);
    uselocale(callers);
    if (status == ARCHIVE_EOF && unpacker->source_error == 0)
        return unpacker->source_ended && decompressor_was_cut(unpacker->decompressor) ? ERROR_CUT
                                                                                      : 0;
    // A warning is about a name's character set or an attribute of no use here.
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
        return describe_error(unpacker);

    if (archive_entry_is_encrypted(entry))
        return failure_set(unpacker->failure, -ENOTSUP, "%s is encrypted; unpack it first",
                           unpacker->name);

    int format = archive_format(unpacker->archive);
    la_int64_t size = archive_entry_size(entry);
    *member = (struct member){
        .path = slice_or_empty(archive_entry_pathname(entry)),
        .size = (uint64_t)MAX(size, 0),
        .date_s = archive_entry_mtime(entry),
        .uid = archive_entry_uid(entry),
        .in_old_tar = format == ARCHIVE_FORMAT_TAR,
    };
    member->type = format == ARCHIVE_FORMAT_RAW ? MEMBER_BARE : type_of(entry, &member->target);
    unpacker->member = *member;
    unpacker->position = (struct position){0};
    return 1;
}

// Leaves the header short at the end of the input, and after an error.
static void take_header(struct unpacker *unpacker)
{
    struct direct *direct = &unpacker->direct;
    if (direct->unread.size >= USTAR_BLOCK_BYTES) {
        direct->header = take_unread(direct, USTAR_BLOCK_BYTES);
        return;
    }
    direct->header = (struct slice){direct->joined_header, 0};
    while (direct->header.size < USTAR_BLOCK_BYTES && refill(unpacker)) {
        struct slice part = take_unread(direct, USTAR_BLOCK_BYTES - direct->header.size);
        memcpy(direct->joined_header + direct->header.size, part.data, part.size);
        direct->header.size += part.size;
    }
}

int unpacker_next(struct unpacker *unpacker, struct member *member)
{
    if (unpacker->archive)
        return next_from_library(unpacker, member);
    struct direct *direct = &unpacker->direct;
    for (uint64_t left = direct->left + direct->padding; left > 0;) {
        if (!refill(unpacker))
            return describe_error(unpacker);
        left -= take_unread(direct, left).size;
    }
    direct->left = direct->padding = 0;

    enum ustar_block block;
    do {
        take_header(unpacker);
        bool is_whole = direct->header.size == USTAR_BLOCK_BYTES;
        if (!is_whole && direct->has_member)
            return direct->header.size == 0 && unpacker->source_ended &&
                           !decompressor_was_cut(unpacker->decompressor)
                       ? 0
                       : describe_error(unpacker);
        block = is_whole ? ustar_parse(direct->header.data, &direct->file) : USTAR_OTHER;
    } while (block == USTAR_ZEROS && direct->has_member);
    if (block != USTAR_FILE) {
        int result = hand_over(unpacker);
        return result < 0 ? result : next_from_library(unpacker, member);
    }

    const struct ustar_file *file = &direct->file;
    direct->has_member = true;
    direct->left = file->size;
    direct->padding = (size_t)(-file->size % USTAR_BLOCK_BYTES);
    *member = unpacker->member = (struct member){.type = MEMBER_FILE,
                                                 .path = {file->path, file->path_size},
                                                 .target = SLICE(""),
                                                 .size = file->size,
                                                 .date_s = file->date_s,
                                                 .uid = file->uid};
    return 1;
}

static int read_ahead(struct unpacker *unpacker)
{
    const void *data = NULL;
    size_t size = 0;
    la_int64_t offset = 0;
    int status;
    do
        status = archive_read_data_block(unpacker->archive, &data, &size, &offset);
    while (status == ARCHIVE_OK && size == 0);
    if ((status != ARCHIVE_OK && status != ARCHIVE_EOF) || unpacker->source_error < 0)
        return describe_error(unpacker);

    struct position *position = &unpacker->position;
    position->ended = status == ARCHIVE_EOF;
    position->ahead = position->ended ? SLICE("") : (struct slice){data, size};
    position->ahead_at = position->ended ? unpacker->member.size : (uint64_t)offset;
    bool is_bare = unpacker->member.type == MEMBER_BARE;
    return position->ended && is_bare && decompressor_was_cut(unpacker->decompressor) ? ERROR_CUT
                                                                                      : 0;
}

static int block_from_library(struct unpacker *unpacker, struct slice *block)
{
    static const char hole[4096];
    struct position *position = &unpacker->position;
    int result = position->ahead.size == 0 && !position->ended ? read_ahead(unpacker) : 0;
    if (result < 0)
        return result;
    if (position->given < position->ahead_at) {
        *block =
            (struct slice){hole, (size_t)MIN(position->ahead_at - position->given, sizeof hole)};
        unpacker->hole_bytes += block->size;
    } else {
        *block = position->ahead;
        position->ahead.size = 0;
    }
    position->given += block->size;
    if (unpacker->hole_bytes > LIMIT_SPARSE_BYTES)
        return failure_set(unpacker->failure, -EFBIG,
                           "%s has sparse files with holes past the limit of %s", unpacker->name,
                           quantity_format_size(LIMIT_SPARSE_BYTES).text);
    return 0;
}

int unpacker_block(struct unpacker *unpacker, struct slice *block)
{
    if (unpacker->archive)
        return block_from_library(unpacker, block);
    struct direct *direct = &unpacker->direct;
    if (direct->left > 0 && !refill(unpacker))
        return describe_error(unpacker);
    *block = take_unread(direct, direct->left);
    direct->left -= block->size;
    return 0;
}

int unpacker_bytes(struct unpacker *unpacker, uint64_t max_bytes, struct slice *bytes)
{
    const struct member *member = &unpacker->member;
    if (member->size > max_bytes)
        return member_refuse(unpacker->name, member->path, max_bytes, unpacker->failure);
    struct buffer *joined = &unpacker->joined;
    joined->size = 0;
    // Reading no further than the size lets a frame through a pipe before the next is written.
    do {
        int result = unpacker_block(unpacker, bytes);
        if (result < 0)
            return result;
        if (bytes->size > max_bytes - joined->size)
            return member_refuse(unpacker->name, member->path, max_bytes, unpacker->failure);
        if (joined->size == 0 && (bytes->size == member->size || bytes->size == 0))
            return 0;
        result = buffer_append(joined, *bytes);
        if (result < 0)
            return result;
    } while (bytes->size > 0 && joined->size != member->size);
    *bytes = buffer_slice(joined);
    return 0;
}

int member_refuse(const char *input_name, struct slice path, uint64_t max_bytes,
                  struct failure *failure)
{
    return failure_set(failure, -EFBIG, "%s: %.*s is larger than the limit of %s for such a file",
                       input_name, (int)MIN(path.size, sizeof failure->message / 2), path.data,
                       quantity_format_size((int64_t)max_bytes).text);
}

int unpacker_cut_short(const char *input_name, struct failure *failure)
{
    return failure_set(failure, -EBADMSG, "%s is cut short", input_name);
}
