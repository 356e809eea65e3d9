#include "snapshot/write/writer.h"

#include "snapshot/format/layout.h"
#include "snapshot/write/compressor.h"

#include <archive.h>
#include <archive_entry.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// Headers that repeat compress to almost nothing. GNU tar warns about 1970 and zip cannot hold it.
#define ENTRY_DATE_S 946684800
// A new zstd frame forgets all earlier bytes, which would cost dense key frames ten times the size.
#define LEAST_FRAMES_PER_ZSTD_FRAME 10
#define CRAMPED_DELTAS_BEFORE_WIDENING 3 // in a row
#define FOLDER_SIZE sizeof(LAYOUT_ROOT "18446744073709551615/")

struct writer {
    struct compressor *compressor;
    struct archive *tar;
    struct archive_entry *entry;
    struct buffer text;
    int error;
    uint64_t recording_ns;
    struct end_entry end;
    uint64_t zstd_first_frame;
    unsigned cramped_deltas;

    bool frame_has_files;
    uint64_t files_checksum;
    size_t folder_size;
    char path[FOLDER_SIZE + FILE_PATH_SIZE]; // starts with the present frame's folder
};

static int keep_error(struct writer *writer, int result)
{
    if (writer->error == 0)
        writer->error = result;
    return writer->error;
}

// Never fails as libarchive sees it, so that the archive can always be closed and freed.
static la_ssize_t take_tar_bytes(struct archive *tar, void *context, const void *data, size_t size)
{
    (void)tar;
    struct writer *writer = context;
    if (writer->error == 0)
        writer->error = compressor_write(writer->compressor, (struct slice){data, size});
    return (la_ssize_t)size;
}

static int write_entry(struct writer *writer, const char *path, struct slice bytes)
{
    if (writer->error)
        return writer->error;
    archive_entry_copy_pathname(writer->entry, path);
    archive_entry_set_size(writer->entry, (la_int64_t)bytes.size);
    if (archive_write_header(writer->tar, writer->entry) != ARCHIVE_OK ||
        (bytes.size > 0 && archive_write_data(writer->tar, bytes.data, bytes.size) < 0) ||
        archive_write_finish_entry(writer->tar) != ARCHIVE_OK)
        return keep_error(writer,
                          archive_errno(writer->tar) > 0 ? -archive_errno(writer->tar) : -EIO);
    return writer->error;
}

static void begin_frame(struct writer *writer, uint64_t number)
{
    writer->end.next_frame = number;
    writer->frame_has_files = false;
    writer->files_checksum = 0;
    writer->folder_size =
        (size_t)snprintf(writer->path, FOLDER_SIZE, LAYOUT_ROOT "%06" PRIu64 "/", number);
}

static int open_tar(struct writer *writer)
{
    writer->tar = archive_write_new();
    writer->entry = writer->tar ? archive_entry_new2(writer->tar) : NULL;
    if (!writer->entry || archive_write_set_format_ustar(writer->tar) != ARCHIVE_OK ||
        archive_write_set_bytes_per_block(writer->tar, 0) != ARCHIVE_OK ||
        archive_write_open2(writer->tar, writer, NULL, take_tar_bytes, NULL, NULL) != ARCHIVE_OK)
        return -ENOMEM;
    archive_entry_set_mode(writer->entry, AE_IFREG | 0600);
    archive_entry_set_mtime(writer->entry, ENTRY_DATE_S, 0);
    return 0;
}

static int begin_snapshot(struct writer *writer, const struct manifest *manifest,
                          const struct placement *placement)
{
    writer->recording_ns = placement->recording_ns;
    writer->end.last_start_ns = placement->start_ns;
    writer->end.holds_kill = false;
    writer->zstd_first_frame = placement->first_frame;
    begin_frame(writer, placement->first_frame);
    int result = open_tar(writer);
    if (result == 0)
        result = manifest_entry_print(manifest, placement, &writer->text);
    return result < 0
               ? result
               : write_entry(writer, LAYOUT_ROOT LAYOUT_MANIFEST, buffer_slice(&writer->text));
}

int writer_new(struct output output, bool compress, const struct manifest *manifest,
               const struct placement *placement, struct writer **out)
{
    struct writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return -ENOMEM;
    writer->compressor = compressor_new(output, compress);
    int result = writer->compressor ? begin_snapshot(writer, manifest, placement) : -ENOMEM;
    if (result < 0)
        writer_free(writer);
    else
        *out = writer;
    return result;
}

int writer_warm_up(struct writer *writer)
{
    return keep_error(writer, compressor_warm_up(writer->compressor));
}

int writer_restart(struct writer *writer, const struct manifest *manifest,
                   const struct placement *placement)
{
    archive_entry_free(writer->entry);
    archive_write_free(writer->tar);
    return keep_error(writer, begin_snapshot(writer, manifest, placement));
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    writer->error = -ECANCELED;
    archive_entry_free(writer->entry);
    archive_write_free(writer->tar);
    compressor_free(writer->compressor);
    buffer_done(&writer->text);
    free(writer);
}

int writer_file(struct writer *writer, const struct file_id *id, struct slice bytes)
{
    char *path = writer->path + writer->folder_size;
    size_t path_size = file_id_format(id, path);
    writer->files_checksum += frame_file_checksum((struct slice){path, path_size}, bytes);
    writer->frame_has_files = true;
    return write_entry(writer, writer->path, bytes);
}

static int close_frame(struct writer *writer, struct frame_entry entry)
{
    entry.frame.number = writer->end.next_frame;
    entry.recording_ns = writer->recording_ns;
    entry.files_checksum = writer->files_checksum;
    memcpy(writer->path + writer->folder_size, LAYOUT_FRAME, sizeof LAYOUT_FRAME);
    if (keep_error(writer, frame_entry_print(&entry, &writer->text)) < 0 ||
        write_entry(writer, writer->path, buffer_slice(&writer->text)) < 0)
        return writer->error;
    begin_frame(writer, entry.frame.number + 1);
    return keep_error(writer, compressor_flush(writer->compressor));
}

int writer_begin_key_frame(struct writer *writer)
{
    if (writer->end.next_frame - writer->zstd_first_frame < LEAST_FRAMES_PER_ZSTD_FRAME)
        return writer->error;
    writer->zstd_first_frame = writer->end.next_frame;
    return keep_error(writer, compressor_end_frame(writer->compressor));
}

int writer_commit(struct writer *writer, const struct frame *frame)
{
    writer->end.last_start_ns = frame->start_ns;
    if (frame->kind == FRAME_DELTA)
        writer->cramped_deltas =
            compressor_is_cramped(writer->compressor) ? writer->cramped_deltas + 1 : 0;
    if (close_frame(writer, (struct frame_entry){.frame = *frame}) < 0 ||
        writer->cramped_deltas < CRAMPED_DELTAS_BEFORE_WIDENING)
        return writer->error;
    writer->cramped_deltas = 0;
    return keep_error(writer, compressor_widen(writer->compressor));
}

void writer_abort(struct writer *writer)
{
    if (writer->frame_has_files)
        close_frame(writer, (struct frame_entry){.aborted = true});
}

void writer_note_kill(struct writer *writer)
{
    writer->end.holds_kill = true;
}

int writer_finish(struct writer *writer, bool continued)
{
    writer_abort(writer);
    writer->end.continued = continued;
    if (writer->error || keep_error(writer, compressor_end_frame(writer->compressor)) < 0 ||
        keep_error(writer, end_entry_print(&writer->end, &writer->text)) < 0 ||
        write_entry(writer, LAYOUT_ROOT LAYOUT_END, buffer_slice(&writer->text)) < 0 ||
        keep_error(writer, archive_write_close(writer->tar) == ARCHIVE_OK ? 0 : -EIO) < 0)
        return writer->error;
    return keep_error(writer, compressor_end_frame(writer->compressor));
}

uint64_t writer_next_frame(const struct writer *writer)
{
    return writer->end.next_frame;
}
