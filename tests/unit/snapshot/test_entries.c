#include "snapshot/format/entries.h"
#include "snapshot/format/fields.h"
#include "tests/unit/snapshot/transcript.h"

#include <stdlib.h>

#define LEAST_MANIFEST "format 1\nticks_per_s 100\npage_bytes 4096\n"

static struct buffer sealed(const char *lines)
{
    struct buffer text = {0};
    assert_ok(buffer_printf(&text, "%s", lines));
    assert_ok(fields_seal(&text));
    return text;
}

static int parse_manifest(const char *lines, struct manifest_entry *entry)
{
    CLEANUP(buffer_done) struct buffer text = sealed(lines);
    return manifest_entry_parse(buffer_slice(&text), entry);
}

TEST(a_manifest_is_readable_and_parses_back)
{
    CLEANUP(buffer_done) struct buffer text = {0};
    struct placement placement = {1, 2, 3, 4};
    assert_ok(manifest_entry_print(&history_manifest, &placement, &text));
    assert_contains(text.data, "\npage_bytes 16384\n");
    assert_contains(text.data, "\nselection name a\\x5cb\\x0ac\\xff\n");

    struct manifest_entry entry;
    assert_ok(manifest_entry_parse(buffer_slice(&text), &entry));
    assert_memory_equal(&entry.placement, &placement, sizeof placement);
    assert_null(manifest_difference(&entry.manifest, &history_manifest));
    entry.manifest.host[0] = entry.manifest.writer[0] = 'x';
    entry.manifest.trace_level++;
    entry.manifest.cgroups = entry.manifest.kernel_log = true;
    assert_null(manifest_difference(&entry.manifest, &history_manifest));
    entry.manifest.gpu = true;
    assert_string_equal(manifest_difference(&entry.manifest, &history_manifest), "gpu");
}

TEST(a_manifest_may_have_unknown_keys_but_no_impossible_values)
{
    static const char *const bad[] = {
        "format 0\nticks_per_s 100\npage_bytes 4096\n",
        "format 1\npage_bytes 4096\n",
        "ticks_per_s 100\npage_bytes 4096\n",
        LEAST_MANIFEST "cpus 1025\n",
        LEAST_MANIFEST "gpu 2\n",
        LEAST_MANIFEST "interval_ns 18446744073709551616\n",
        LEAST_MANIFEST "host a\\x00\n",
        LEAST_MANIFEST "host a\\x4\n",
    };
    struct manifest_entry entry;
    assert_ok(parse_manifest(LEAST_MANIFEST "colour blue green\n", &entry));
    assert_ok(parse_manifest(LEAST_MANIFEST "boottime_offset_ns -5\n", &entry));
    assert_true(entry.manifest.boottime_offset_ns == -5);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(parse_manifest(bad[i], &entry), -EINVAL);
    assert_int_equal(manifest_entry_parse(SLICE("format 7\nanything"), &entry), -ENOTSUP);
    assert_int_equal(entry.format, 7);
}

TEST(a_frame_entry_parses_back)
{
    const struct frame_note notes[] = {
        {NOTE_GONE, {.kind = FILE_PROCESS, .pid = 12}, 0},
        {NOTE_ERROR, {.kind = FILE_EXE, .pid = 1}, 13},
        {NOTE_READ_AT, {.kind = FILE_SMAPS, .pid = 1}, 77},
        {NOTE_ENTRIES, {.kind = FILE_FD_FOLDER, .pid = 1}, 5},
        {NOTE_STUCK, {.kind = FILE_CMDLINE, .pid = 4}, 9},
        {NOTE_GAP, {0}, GAP_DISK_FULL},
    };
    struct frame_entry entry = {
        .frame = {FRAME_EXTRA, 1, 2, 3, 4, WATERMARK_ALL, 6, true, true, 0, notes, COUNT_OF(notes)},
        .recording_ns = 8,
        .files_checksum = 0xfedc,
    };
    CLEANUP(buffer_done) struct buffer text = {0};
    CLEANUP(buffer_done) struct buffer again = {0};
    assert_ok(frame_entry_print(&entry, &text));
    assert_contains(text.data, "\ngone proc/12\nerror proc/1/exe 13\nread_at proc/1/smaps 77\n"
                               "entries proc/1/fd 5\nstuck proc/4/cmdline 9\ngap disk_full\n");
    struct note_list storage = {0};
    assert_ok(frame_entry_parse(buffer_slice(&text), &storage, &entry));
    assert_true(entry.frame.has_trace_checksum);
    assert_ok(frame_entry_print(&entry, &again));
    assert_string_equal(again.data, text.data);
    free(storage.notes.items);
}

TEST(a_frame_entry_skips_what_it_does_not_know)
{
    CLEANUP(buffer_done)
    struct buffer later = sealed(
        "kind delta\nmood calm\nmoved proc/1 proc/2\ngone proc/1/x\nerror proc/3/stat 5 more\n");
    CLEANUP(buffer_done) struct buffer bad_kind = sealed("kind other\n");
    CLEANUP(buffer_done) struct buffer bad_note = sealed("kind key\nerror proc/1/exe\n");
    struct note_list storage = {0};
    struct frame_entry entry;
    assert_ok(frame_entry_parse(buffer_slice(&later), &storage, &entry));
    assert_int_equal(entry.frame.note_count, 1);
    assert_int_equal(entry.frame.notes[0].value, 5);
    assert_false(entry.frame.has_trace_checksum);
    assert_int_equal(frame_entry_parse(buffer_slice(&bad_kind), &storage, &entry), -EINVAL);
    assert_int_equal(frame_entry_parse(buffer_slice(&bad_note), &storage, &entry), -EINVAL);
    free(storage.notes.items);
}

TEST(the_checksum_is_xxh3)
{
    // From: echo 'kind key' | xxhsum -H3
    CLEANUP(buffer_done) struct buffer text = sealed("kind key\n");
    assert_string_equal(text.data, "kind key\nchecksum c3bb4a8412bfb326\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_manifest_is_readable_and_parses_back),
        cmocka_unit_test(a_manifest_may_have_unknown_keys_but_no_impossible_values),
        cmocka_unit_test(a_frame_entry_parses_back),
        cmocka_unit_test(a_frame_entry_skips_what_it_does_not_know),
        cmocka_unit_test(the_checksum_is_xxh3),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
