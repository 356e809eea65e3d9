#include "snapshot/write/segment_probe.h"

#include "archive/decompressor.h"
#include "archive/unpacker.h"
#include "base/io.h"
#include "snapshot/format/layout.h"
#include "snapshot/write/snapshot_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define PLAIN_END_BYTES 2048 // a header, the text, and tar's two blocks of zeros

static ssize_t read_file(void *context, void *data, size_t size)
{
    return fd_read(*(int *)context, data, size);
}

// Leaves `text` empty unless the first entry has that role.
static int read_first_entry(struct source source, enum entry_role role, struct buffer *text)
{
    struct failure unheard = {0};
    CLEANUP(unpacker_close) struct unpacker *unpacker = NULL;
    struct member member;
    struct entry_name entry;
    struct slice bytes;
    text->size = 0;
    int result = unpacker_open(source, "", &unheard, &unpacker);
    if (result == 0 && (result = unpacker_next(unpacker, &member)) > 0 &&
        entry_name_parse(member.path, &entry) && entry.role == role &&
        (result = unpacker_bytes(unpacker, entry_max_bytes(&entry), &bytes)) == 0)
        result = buffer_assign(text, bytes);
    return result == -ENOMEM ? result : 0;
}

static struct slice from_last_zstd_frame(struct slice tail)
{
    for (size_t size = 1; size <= tail.size; size++) {
        struct slice last = {tail.data + tail.size - size, size};
        if (slice_starts_with(last, SLICE(ZSTD_MAGIC_BYTES)))
            return last;
    }
    return tail;
}

static int probe_end(int fd, struct buffer *text, struct segment_probe *probe)
{
    char tail[PLAIN_END_BYTES];
    ssize_t size =
        pread(fd, tail, sizeof tail, (off_t)(probe->bytes - MIN(probe->bytes, sizeof tail)));
    struct slice rest = from_last_zstd_frame((struct slice){tail, size > 0 ? (size_t)size : 0});
    int result = read_first_entry(source_from_slice(&rest), ENTRY_END, text);
    probe->has_end = end_entry_parse(buffer_slice(text), &probe->end) == 0;
    return result;
}

int segment_probe(const char *path, uint64_t number, struct segment_probe *probe)
{
    *probe = (struct segment_probe){0};
    struct stat status;
    if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return 0;
    CLEANUP(fd_close) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return errno == EMFILE || errno == ENFILE || errno == ENOMEM ? -errno : 0;
    probe->is_locked = snapshot_file_is_locked(fd);
    probe->bytes = (uint64_t)status.st_size;

    CLEANUP(buffer_done) struct buffer text = {0};
    struct manifest_entry opening;
    int result = read_first_entry((struct source){read_file, &fd}, ENTRY_MANIFEST, &text);
    probe->is_ours = manifest_entry_parse(buffer_slice(&text), &opening) == 0 &&
                     opening.placement.segment == number;
    probe->placement = opening.placement;
    probe->interval_ns = opening.manifest.interval_ns;
    return result < 0 || !probe->is_ours ? result : probe_end(fd, &text, probe);
}

int segment_probe_last_frame(const char *path, struct segment_probe *probe)
{
    CLEANUP(fd_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct failure unheard = {0};
    CLEANUP(unpacker_close) struct unpacker *unpacker = NULL;
    struct note_list storage = {0};
    int result = unpacker_open((struct source){read_file, &fd}, "", &unheard, &unpacker);
    for (struct member member; result >= 0 && (result = unpacker_next(unpacker, &member)) > 0;) {
        struct entry_name name;
        struct slice text;
        struct frame_entry entry;
        if (entry_name_parse(member.path, &name) && name.role == ENTRY_FRAME &&
            (result = unpacker_bytes(unpacker, entry_max_bytes(&name), &text)) == 0 &&
            (result = frame_entry_parse(text, &storage, &entry)) == 0)
            probe->end.last_start_ns = MAX(probe->end.last_start_ns, entry.frame.start_ns);
    }
    free(storage.notes.items);
    return result == -ENOMEM ? result : 0;
}
