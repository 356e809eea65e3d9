#include "snapshot/write/segments.h"

#include "archive/path.h"
#include "snapshot/format/fields.h"
#include "snapshot/write/segment_probe.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

// The last moments before a crash are what a flight recorder is for, so those runs are not deleted
// in turn. There is a bound, or a recorder that kept crashing would fill the disk.
#define CRASHED_RUNS_KEPT 4
// Segments with a kill may fill this part of a size, or be this many where none is given.
#define SPARED_SHARE 3
#define SPARED_COUNT 8
#define HIGHEST_NUMBER 999999999999
#define NO_SEGMENT SIZE_MAX

void segments_done(struct segments *segments)
{
    buffer_done(&segments->stem);
    buffer_done(&segments->pattern);
    buffer_done(&segments->path);
    free(segments->closed.items);
}

int segments_name(struct segments *segments, uint64_t number)
{
    segments->path.size = 0;
    return buffer_printf(&segments->path, "%s%06" PRIu64 "%s", segments->stem.data, number,
                         segments->suffix);
}

static int split_name(struct segments *segments, const char *path)
{
    int result = buffer_printf(&segments->pattern, "%s", path);
    if (result < 0)
        return result;
    struct slice whole = buffer_slice(&segments->pattern);
    const char *name = whole.data + path_folder(whole).size;
    const char *dot = strrchr(name, '.');
    segments->suffix = dot ? dot : whole.data + whole.size;
    if (slice_ends_with(whole, SLICE(".tar.zst")))
        segments->suffix = whole.data + whole.size - strlen(".tar.zst");
    return buffer_printf(&segments->stem, "%.*s.", (int)(segments->suffix - whole.data),
                         whole.data);
}

static bool parse_name(const struct segments *segments, struct slice name, uint64_t *number)
{
    struct slice stem =
        slice_of(segments->stem.data + path_folder(buffer_slice(&segments->stem)).size);
    struct slice suffix = slice_of(segments->suffix);
    if (name.size <= stem.size + suffix.size || !slice_starts_with(name, stem) ||
        !slice_ends_with(name, suffix))
        return false;
    struct slice digits = {name.data + stem.size, name.size - stem.size - suffix.size};
    bool is_our_spelling = digits.size == 6 || (digits.size > 6 && digits.data[0] != '0');
    return is_our_spelling && fields_parse_number(digits, 10, number) && *number > 0 &&
           *number <= HIGHEST_NUMBER;
}

static int compare_numbers(const void *a, const void *b)
{
    return ORDER_OF(((const struct segment *)a)->number, ((const struct segment *)b)->number);
}

static int list_numbers(struct segments *segments)
{
    struct slice folder = path_folder(buffer_slice(&segments->stem));
    segments->path.size = 0;
    int result = buffer_printf(&segments->path, "%.*s.", (int)folder.size, folder.data);
    DIR *listing = result < 0 ? NULL : opendir(segments->path.data);
    if (!listing)
        return result < 0 ? result : -errno;
    for (const struct dirent *entry; result == 0 && (errno = 0, entry = readdir(listing));) {
        uint64_t number;
        if (parse_name(segments, slice_of(entry->d_name), &number))
            result = LIST_PUSH(&segments->closed, (struct segment){.number = number});
    }
    if (result == 0)
        result = -errno;
    closedir(listing);
    if (segments->closed.count > 0)
        qsort(segments->closed.items, segments->closed.count, sizeof(struct segment),
              compare_numbers);
    return result;
}

static int probe_number(struct segments *segments, uint64_t number, struct segment_probe *probe)
{
    int result = segments_name(segments, number);
    return result < 0 ? result : segment_probe(segments->path.data, number, probe);
}

// Goes from the newest back, and so meets each run at its last segment.
static int probe_listed(struct segments *segments, struct failure *failure)
{
    struct segment *list = segments->closed.items;
    size_t count = segments->closed.count;
    size_t first = count;
    struct segment_probe later = {0};
    unsigned crashed_runs = 0;
    bool is_kept = false;
    for (size_t i = count; i > 0; i--) {
        struct segment_probe probe;
        int result = probe_number(segments, list[i - 1].number, &probe);
        if (result < 0)
            return result;
        if (probe.is_locked)
            return failure_set(failure, -EBUSY, "another proctape is recording to %s",
                               segments->path.data);
        if (!probe.is_ours)
            continue;
        const struct placement *at = &probe.placement;
        bool ends_run = !later.is_ours || later.placement.recording_ns != at->recording_ns;
        // One that was spared outlives the rest of its run.
        bool is_cut_short = !probe.has_end || (probe.end.continued && !probe.end.holds_kill);
        if (ends_run)
            is_kept = is_cut_short && ++crashed_runs <= CRASHED_RUNS_KEPT;
        if (!is_kept && !probe.has_end &&
            (result = segment_probe_last_frame(segments->path.data, &probe)) < 0)
            return result;
        uint64_t end_ns = probe.end.last_start_ns;
        uint64_t span_ns = MAX(end_ns - MIN(end_ns, at->start_ns), probe.interval_ns);
        list[--first] = (struct segment){at->segment,
                                         span_ns,
                                         probe.bytes,
                                         at->recording_ns,
                                         is_kept ? SEGMENT_CRASHED : SEGMENT_COUNTED,
                                         probe.end.holds_kill};
        later = probe;
    }
    memmove(list, list + first, (count - first) * sizeof *list);
    segments->closed.count = count - first;
    return 0;
}

int segments_open(struct segments *segments, const char *path, struct failure *failure)
{
    int result = split_name(segments, path);
    if (result == 0)
        result = list_numbers(segments);
    if (result == 0 && segments->closed.count > 0) {
        segments->last_number = segments->closed.items[segments->closed.count - 1].number;
        result = probe_listed(segments, failure);
    }
    return result < 0 ? failure_set_errno(failure, result, "cannot write segments of %s", path) : 0;
}

// Gives 1, or 0 if the machine is too short of memory or open files to tell that it is ours.
static int delete_at(struct segments *segments, size_t index, struct failure *failure)
{
    // Somebody may have put another file in its place since.
    struct segment *list = segments->closed.items;
    struct segment_probe probe;
    int result = probe_number(segments, list[index].number, &probe);
    if (result < 0)
        return result == -ENOMEM || result == -ENFILE ? 0 : result;
    bool is_same = probe.is_ours && !probe.is_locked &&
                   probe.placement.recording_ns == list[index].recording_ns;
    memmove(list + index, list + index + 1, (--segments->closed.count - index) * sizeof *list);
    if (is_same && unlink(segments->path.data) < 0 && errno != ENOENT)
        return failure_set_errno(failure, -errno, "cannot delete %s", segments->path.data);
    return 1;
}

// The closed segments of one role.
struct role_total {
    size_t count;
    uint64_t span_ns;
    uint64_t bytes;
    size_t oldest; // an index into `closed`, never its last; else NO_SEGMENT
};

static struct role_total add_up(const struct segments *segments, enum segment_role role)
{
    struct role_total total = {.oldest = NO_SEGMENT};
    for (size_t i = 0; i < segments->closed.count; i++) {
        const struct segment *segment = &segments->closed.items[i];
        if (segment->role != role)
            continue;
        if (total.count++ == 0 && i + 1 < segments->closed.count)
            total.oldest = i;
        total.span_ns += segment->span_ns;
        total.bytes += segment->bytes;
    }
    return total;
}

uint64_t segments_closed_bytes(const struct segments *segments)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < segments->closed.count; i++)
        bytes += segments->closed.items[i].bytes;
    return bytes;
}

static bool exceeds(uint64_t amount, uint64_t limit)
{
    return limit > 0 && amount > limit;
}

static size_t find_surplus(const struct segments *segments, struct segment current,
                           struct retention keep)
{
    struct role_total spared = add_up(segments, SEGMENT_SPARED);
    uint64_t size_needed = spared.bytes * SPARED_SHARE;
    if (exceeds(size_needed, keep.bytes) || exceeds(size_needed, keep.max_bytes) ||
        exceeds(size_needed, keep.disk_bytes) ||
        (!keep.bytes && !keep.max_bytes && spared.count > SPARED_COUNT))
        return spared.oldest;

    struct role_total counted = add_up(segments, SEGMENT_COUNTED);
    if (counted.oldest == NO_SEGMENT)
        return NO_SEGMENT;
    uint64_t rest_ns =
        current.span_ns + counted.span_ns - segments->closed.items[counted.oldest].span_ns;
    bool is_surplus = (keep.ns && rest_ns >= keep.ns) ||
                      exceeds(current.bytes + counted.bytes + spared.bytes, keep.bytes);
    return is_surplus ? counted.oldest : NO_SEGMENT;
}

// Crashed runs may fill half of the room.
static size_t find_least_needed(const struct segments *segments, uint64_t room_bytes)
{
    struct role_total crashed = add_up(segments, SEGMENT_CRASHED);
    size_t index = crashed.bytes > room_bytes / 2 ? crashed.oldest : NO_SEGMENT;
    for (enum segment_role role = 0; role < SEGMENT_ROLE_COUNT && index == NO_SEGMENT; role++)
        index = add_up(segments, role).oldest;
    return index;
}

static int spare_or_delete(struct segments *segments, size_t index, struct failure *failure)
{
    struct segment *segment = &segments->closed.items[index];
    if (!segment->holds_kill || segment->role == SEGMENT_SPARED)
        return delete_at(segments, index, failure);
    segment->role = SEGMENT_SPARED;
    return 1;
}

int segments_prune(struct segments *segments, struct segment current, struct retention keep,
                   struct failure *failure)
{
    for (;;) {
        uint64_t bytes = current.bytes + segments_closed_bytes(segments);
        size_t index = find_surplus(segments, current, keep);
        if (index == NO_SEGMENT && exceeds(bytes, keep.max_bytes))
            index = find_least_needed(segments, keep.max_bytes);
        if (index == NO_SEGMENT && exceeds(bytes, keep.disk_bytes)) {
            index = find_least_needed(segments, keep.disk_bytes);
            segments->deleted_for_room += index != NO_SEGMENT;
        }
        int result = index == NO_SEGMENT ? 0 : spare_or_delete(segments, index, failure);
        if (result <= 0)
            return result;
    }
}

int segments_give_way(struct segments *segments, struct failure *failure)
{
    size_t index = find_least_needed(segments, segments_closed_bytes(segments));
    segments->deleted_for_room += index != NO_SEGMENT;
    return index == NO_SEGMENT ? 0 : spare_or_delete(segments, index, failure);
}
