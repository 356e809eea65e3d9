// A bisection of the file's bytes. Each step looks for the next place where unpacking can begin,
// and trusts it only if a whole key frame of this recording follows, with the right checksums.
#include "snapshot/read/seek.h"

#include "archive/decompressor.h"
#include "archive/unpacker.h"
#include "archive/ustar.h"
#include "base/io.h"
#include "snapshot/format/layout.h"

#include <stdlib.h>
#include <unistd.h>

#define SCAN_BYTES (32 * KIB)
#define MOST_FALSE_STARTS 64

enum outcome {
    NO_KEY, // before the end, or before the frames that are known to be too late
    KEY_FOUND,
    FALSE_START,
    NOT_IN_ORDER,
};

struct search {
    struct snapshot_bytes file;
    struct slice marker;
    uint64_t alignment;
    uint64_t offset;     // of the next read
    uint64_t late_frame; // no later one is of use
    unsigned false_starts;
    struct note_list notes;
};

struct probe {
    bool has_frame;
    uint64_t first_frame; // which may lack its first files
    uint64_t frame;
    uint64_t checksum;
    uint64_t key_ns;
};

static ssize_t read_on(void *context, void *data, size_t size)
{
    struct search *search = context;
    ssize_t count = UNINTERRUPTED(pread(search->file.fd, data, size, (off_t)search->offset));
    if (count < 0)
        return -errno;
    search->offset += (uint64_t)count;
    return count;
}

// Moves `*at` on to the next marker, or to `end` if none begins before that.
static int find_marker(struct search *search, uint64_t *at, uint64_t end)
{
    char block[SCAN_BYTES];
    const struct slice marker = search->marker;
    while (*at < end) {
        search->offset = *at;
        ssize_t count = read_on(search, block, sizeof block);
        if (count < (ssize_t)marker.size) {
            *at = end;
            return (int)MIN(count, 0);
        }
        size_t size = (size_t)count;
        for (const char *found = block;
             (found = memmem(found, size - (size_t)(found - block), marker.data, marker.size));
             found++) {
            uint64_t offset = *at + (uint64_t)(found - block);
            if ((offset - search->file.base) % search->alignment == 0) {
                *at = MIN(offset, end);
                return 0;
            }
        }
        *at += size - marker.size + 1;
    }
    *at = end;
    return 0;
}

// These two give an outcome, of which NO_KEY means to read on, or a negative errno.
static int close_frame(struct search *search, struct slice text, struct probe *probe)
{
    struct frame_entry entry;
    int result = frame_entry_parse(text, &search->notes, &entry);
    if (result < 0)
        return result == -EINVAL ? FALSE_START : result;
    bool is_whole = entry.files_checksum == probe->checksum;
    if (entry.recording_ns != search->file.placement->recording_ns ||
        (!is_whole && probe->frame != probe->first_frame))
        return NOT_IN_ORDER;
    if (is_whole && !entry.aborted && entry.frame.kind == FRAME_KEY) {
        probe->key_ns = entry.frame.start_ns;
        return KEY_FOUND;
    }
    probe->frame++;
    probe->checksum = 0;
    return NO_KEY;
}

static int take_entry(struct search *search, struct unpacker *unpacker,
                      const struct entry_name *entry, struct probe *probe)
{
    if (!probe->has_frame)
        probe->first_frame = probe->frame = entry->frame;
    probe->has_frame = true;
    if (entry->frame != probe->frame)
        return NOT_IN_ORDER;
    struct slice bytes;
    int result = unpacker_bytes(unpacker, entry_max_bytes(entry), &bytes);
    if (result < 0)
        return result;
    if (entry->role == ENTRY_FRAME)
        return close_frame(search, bytes, probe);
    probe->checksum += frame_file_checksum(entry->path, bytes);
    return NO_KEY;
}

static int probe_at(struct search *search, uint64_t offset, struct probe *probe)
{
    struct failure unheard;
    unheard.message[0] = '\0';
    CLEANUP(unpacker_close) struct unpacker *unpacker = NULL;
    *probe = (struct probe){0};
    search->offset = offset;
    int result = unpacker_open((struct source){read_on, search}, "", &unheard, &unpacker);
    for (struct member member; result == NO_KEY && probe->frame <= search->late_frame &&
                               (result = unpacker_next(unpacker, &member)) > 0;) {
        struct entry_name entry;
        if (member.type != MEMBER_FILE || !entry_name_parse(member.path, &entry))
            return FALSE_START;
        result = entry.role == ENTRY_MANIFEST || entry.role == ENTRY_END
                     ? NO_KEY
                     : take_entry(search, unpacker, &entry, probe);
    }
    if (result == ERROR_CUT)
        return probe->has_frame ? NO_KEY : FALSE_START;
    return result < 0 && result != -ENOMEM ? FALSE_START : result;
}

// Probes the first true start from `*at` up to `end`, and leaves `*at` there.
static int probe_next(struct search *search, uint64_t *at, uint64_t end, struct probe *probe)
{
    for (;; ++*at) {
        *probe = (struct probe){0};
        int result = find_marker(search, at, end);
        if (result < 0 || *at == end)
            return result;
        result = probe_at(search, *at, probe);
        if (result != FALSE_START)
            return result;
        if (++search->false_starts > MOST_FALSE_STARTS)
            return NOT_IN_ORDER;
    }
}

static int bisect(struct search *search, uint64_t ts_ns, struct key_place *place)
{
    bool found = false;
    for (uint64_t low = search->file.base + 1, high = search->file.end; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        uint64_t at = middle;
        struct probe probe;
        int result = probe_next(search, &at, high, &probe);
        if (result < 0 || result == NOT_IN_ORDER)
            return MIN(result, 0);
        if (result == KEY_FOUND && probe.key_ns <= ts_ns) {
            if (found && probe.frame < place->frame)
                return 0;
            *place = (struct key_place){at, probe.frame};
            found = true;
            low = at + 1;
        } else {
            high = middle;
            if (probe.has_frame)
                search->late_frame = MIN(search->late_frame, probe.first_frame);
        }
    }
    return found;
}

int seek_key_frame(struct snapshot_bytes file, uint64_t ts_ns, struct key_place *place)
{
    char bytes[sizeof LAYOUT_ROOT];
    struct search search = {.file = file, .offset = file.base, .late_frame = UINT64_MAX};
    ssize_t size = read_on(&search, bytes, sizeof bytes);
    if (size < 0)
        return (int)size;
    struct slice start = {bytes, (size_t)size};
    bool is_plain = slice_starts_with(start, SLICE(LAYOUT_ROOT));
    search.marker = is_plain ? SLICE(LAYOUT_ROOT) : SLICE(ZSTD_MAGIC_BYTES);
    search.alignment = is_plain ? USTAR_BLOCK_BYTES : 1;
    int result = slice_starts_with(start, search.marker) ? bisect(&search, ts_ns, place) : 0;
    free(search.notes.notes.items);
    return result;
}
