#include "snapshot/format/entries.h"

#include "base/input_limits.h"
#include "snapshot/format/fields.h"

#include <assert.h>
#include <inttypes.h>
#include <xxhash.h>

// clang-format off
#define NUMBER(type, name, most) {#name, FIELD_NUMBER, offsetof(struct type, name), most}
#define SIGNED(type, name) {#name, FIELD_SIGNED, offsetof(struct type, name), INT64_MAX}
#define CHECKSUM(type, name) {#name, FIELD_CHECKSUM, offsetof(struct type, name), UINT64_MAX}
#define FLAG(type, name) {#name, FIELD_FLAG, offsetof(struct type, name), 1}
#define TEXT(name) \
    {#name, FIELD_TEXT, offsetof(struct manifest, name), sizeof((struct manifest *)0)->name}
// clang-format on

static const struct field placement_fields[] = {
    NUMBER(placement, recording_ns, INT64_MAX),
    NUMBER(placement, segment, INT64_MAX),
    NUMBER(placement, start_ns, INT64_MAX),
    NUMBER(placement, first_frame, INT64_MAX),
    {0},
};

// These may change between segments that are joined.
static const struct field label_fields[] = {
    TEXT(writer),
    TEXT(host),
    NUMBER(manifest, trace_level, UINT64_MAX),
    FLAG(manifest, cgroups),
    FLAG(manifest, kernel_log),
    NUMBER(manifest, kernel_log_error, INT16_MAX),
    NUMBER(manifest, recorder_pid, INT32_MAX),
    FLAG(manifest, inner_pid_namespace),
    FLAG(manifest, inner_cgroup_namespace),
    SIGNED(manifest, boottime_offset_ns),
    FLAG(manifest, page_bytes_guessed),
    {0},
};

static const struct field manifest_fields[] = {
    TEXT(boot_id),
    TEXT(kernel_name),
    TEXT(kernel_release),
    TEXT(kernel_version),
    TEXT(architecture),
    NUMBER(manifest, ticks_per_s, NS_PER_S),
    NUMBER(manifest, page_bytes, GIB),
    NUMBER(manifest, word_bytes, sizeof(uint64_t)),
    FLAG(manifest, big_endian),
    NUMBER(manifest, cpus, LIMIT_CPUS),
    NUMBER(manifest, interval_ns, UINT64_MAX),
    NUMBER(manifest, keyframe_every, UINT64_MAX),
    NUMBER(manifest, time_in_state_cache, LIMIT_TIME_IN_STATE_CACHE),
    FLAG(manifest, machine),
    FLAG(manifest, threads),
    FLAG(manifest, fds),
    FLAG(manifest, time_in_state),
    FLAG(manifest, gpu),
    FLAG(manifest, io),
    FLAG(manifest, redact),
    FLAG(manifest, foreign),
    TEXT(selection),
    TEXT(pss),
    TEXT(maps),
    TEXT(ftrace),
    {0},
};

static const struct field frame_fields[] = {
    NUMBER(frame, number, INT64_MAX),
    NUMBER(frame, start_ns, INT64_MAX),
    NUMBER(frame, end_ns, INT64_MAX),
    NUMBER(frame, realtime_ns, UINT64_MAX),
    NUMBER(frame, watermark_ns, UINT64_MAX),
    NUMBER(frame, skipped_ticks, UINT64_MAX),
    FLAG(frame, complete),
    {0},
};

static const struct field trace_fields[] = {CHECKSUM(frame, trace_checksum), {0}};

static const struct field frame_entry_fields[] = {
    NUMBER(frame_entry, recording_ns, INT64_MAX),
    CHECKSUM(frame_entry, files_checksum),
    {0},
};

static const struct field end_fields[] = {
    NUMBER(end_entry, next_frame, INT64_MAX),
    NUMBER(end_entry, last_start_ns, INT64_MAX),
    FLAG(end_entry, continued),
    FLAG(end_entry, holds_kill),
    {0},
};

#define ABORTED_KIND "aborted"

static const char *const frame_kinds[] = {
    [FRAME_KEY] = "key",
    [FRAME_DELTA] = "delta",
    [FRAME_EXTRA] = "extra",
};

static const char *const note_kinds[] = {
    [NOTE_GONE] = "gone",       [NOTE_ERROR] = "error", [NOTE_READ_AT] = "read_at",
    [NOTE_ENTRIES] = "entries", [NOTE_STUCK] = "stuck", [NOTE_CREATED] = "created",
    [NOTE_GAP] = "gap",
};

static int find_word(const char *const *words, size_t count, struct slice word)
{
    for (size_t i = 0; i < count; i++)
        if (slice_equals(word, slice_of(words[i])))
            return (int)i;
    return -1;
}

static int take_lines(const struct field *fields, struct slice lines, void *object)
{
    while (lines.size > 0) {
        struct slice value = fields_split(&lines, '\n');
        struct slice key = fields_split(&value, ' ');
        if (fields_take(fields, key, value, object) < 0)
            return -EINVAL;
    }
    return 0;
}

int manifest_entry_print(const struct manifest *manifest, const struct placement *placement,
                         struct buffer *text)
{
    text->size = 0;
    int result = buffer_printf(text, "format %d\n", SNAPSHOT_FORMAT);
    if (result == 0)
        result = fields_print(label_fields, manifest, text);
    if (result == 0)
        result = fields_print(manifest_fields, manifest, text);
    if (result == 0)
        result = fields_print(placement_fields, placement, text);
    return result < 0 ? result : fields_seal(text);
}

int manifest_entry_parse(struct slice text, struct manifest_entry *entry)
{
    *entry = (struct manifest_entry){0};

    // The first line is all that a later format promises to keep, so it is read unchecked.
    struct slice lines = text;
    struct slice format = fields_split(&lines, '\n');
    if (!slice_equals(fields_split(&format, ' '), SLICE("format")) ||
        !fields_parse_number(format, 10, &entry->format) || entry->format == 0)
        return -EINVAL;
    if (entry->format > SNAPSHOT_FORMAT)
        return -ENOTSUP;

    struct manifest *manifest = &entry->manifest;
    if (!fields_unseal(text, &lines) || take_lines(label_fields, lines, manifest) < 0 ||
        take_lines(manifest_fields, lines, manifest) < 0 ||
        take_lines(placement_fields, lines, &entry->placement) < 0)
        return -EINVAL;
    return manifest->ticks_per_s && manifest->page_bytes ? 0 : -EINVAL;
}

const char *manifest_difference(const struct manifest *a, const struct manifest *b)
{
    return fields_difference(manifest_fields, a, b);
}

bool manifest_is_same(const struct manifest *a, const struct manifest *b)
{
    return !manifest_difference(a, b) && !fields_difference(label_fields, a, b);
}

static bool has_value(enum note_kind kind)
{
    return kind != NOTE_GONE && kind != NOTE_CREATED;
}

static int print_note(const struct frame_note *note, struct buffer *text)
{
    if (note->kind == NOTE_GAP) {
        assert(note->value < GAP_CAUSE_COUNT);
        return buffer_printf(text, "%s %s\n", note_kinds[NOTE_GAP], gap_cause_names[note->value]);
    }
    char path[FILE_PATH_SIZE];
    file_id_format(&note->id, path);
    if (!has_value(note->kind))
        return buffer_printf(text, "%s %s\n", note_kinds[note->kind], path);
    return buffer_printf(text, "%s %s %" PRIu64 "\n", note_kinds[note->kind], path, note->value);
}

int frame_entry_print(const struct frame_entry *entry, struct buffer *text)
{
    const struct frame *frame = &entry->frame;
    text->size = 0;
    int result =
        buffer_printf(text, "kind %s\n", entry->aborted ? ABORTED_KIND : frame_kinds[frame->kind]);
    if (result == 0)
        result = fields_print(frame_fields, frame, text);
    if (result == 0)
        result = fields_print(frame_entry_fields, entry, text);
    if (result == 0 && frame->has_trace_checksum)
        result = fields_print(trace_fields, frame, text);
    for (size_t i = 0; i < frame->note_count && result == 0; i++)
        result = print_note(&frame->notes[i], text);
    return result < 0 ? result : fields_seal(text);
}

static int take_note(enum note_kind kind, struct slice rest, struct note_list *storage)
{
    struct frame_note note = {.kind = kind};
    if (kind == NOTE_GAP) {
        int cause = find_word(gap_cause_names, GAP_CAUSE_COUNT, fields_split(&rest, ' '));
        note.value = cause < 0 ? GAP_UNKNOWN : (uint64_t)cause;
        return LIST_PUSH(&storage->notes, note);
    }
    if (!file_id_parse(fields_split(&rest, ' '), &note.id))
        return 0; // about a file that a later version records
    if (has_value(kind) && !fields_parse_number(fields_split(&rest, ' '), 10, &note.value))
        return -EINVAL;
    return LIST_PUSH(&storage->notes, note);
}

static int take_frame_line(struct slice value, struct note_list *storage, struct frame_entry *entry)
{
    struct slice key = fields_split(&value, ' ');
    int note_kind = find_word(note_kinds, COUNT_OF(note_kinds), key);
    if (note_kind >= 0)
        return take_note((enum note_kind)note_kind, value, storage);

    int result = fields_take(trace_fields, key, value, &entry->frame);
    entry->frame.has_trace_checksum |= result > 0;
    if (result == 0)
        result = fields_take(frame_fields, key, value, &entry->frame);
    if (result == 0)
        result = fields_take(frame_entry_fields, key, value, entry);
    return MIN(result, 0);
}

int frame_entry_parse(struct slice text, struct note_list *storage, struct frame_entry *entry)
{
    struct slice lines;
    if (!fields_unseal(text, &lines))
        return -EINVAL;
    struct slice kind_name = fields_split(&lines, '\n');
    if (!slice_equals(fields_split(&kind_name, ' '), SLICE("kind")))
        return -EINVAL;
    int kind = find_word(frame_kinds, COUNT_OF(frame_kinds), kind_name);
    *entry = (struct frame_entry){.aborted = slice_equals(kind_name, SLICE(ABORTED_KIND))};
    if (kind >= 0)
        entry->frame.kind = (enum frame_kind)kind;
    else if (!entry->aborted)
        return -EINVAL;

    storage->notes.count = 0;
    int result = 0;
    while (lines.size > 0 && result == 0)
        result = take_frame_line(fields_split(&lines, '\n'), storage, entry);
    entry->frame.notes = storage->notes.items;
    entry->frame.note_count = storage->notes.count;
    return result;
}

uint64_t frame_file_checksum(struct slice path, struct slice bytes)
{
    return XXH3_64bits_withSeed(path.data, path.size, XXH3_64bits(bytes.data, bytes.size));
}

int end_entry_print(const struct end_entry *entry, struct buffer *text)
{
    text->size = 0;
    int result = fields_print(end_fields, entry, text);
    return result < 0 ? result : fields_seal(text);
}

int end_entry_parse(struct slice text, struct end_entry *entry)
{
    struct slice lines;
    *entry = (struct end_entry){0};
    return fields_unseal(text, &lines) ? take_lines(end_fields, lines, entry) : -EINVAL;
}
