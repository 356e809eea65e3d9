// Callers that were built against an older or a newer header than the library.
#include "tests/unit/library/public.h"

#define STATM BYTES("7 6 5 4 0 2 0\n")

TEST(an_older_caller_gets_what_it_has_room_for)
{
    struct older_statm {
        size_t struct_size;
        uint64_t size_pages;
        uint64_t resident_pages;
    };
    struct {
        struct older_statm statm;
        uint64_t neighbours[3];
    } memory = {{.struct_size = sizeof memory.statm}, {11, 12, 13}};
    assert_ok(proctape_parse_statm(STATM, (struct proctape_statm *)&memory, NULL));
    assert_int_equal(memory.statm.struct_size, sizeof memory.statm);
    assert_true(memory.statm.size_pages == 7 && memory.statm.resident_pages == 6);
    assert_memory_equal(memory.neighbours, ((uint64_t[]){11, 12, 13}), sizeof memory.neighbours);
}

TEST(a_newer_caller_finds_its_new_members_absent)
{
    struct {
        struct proctape_statm statm;
        struct proctape_optional later;
    } newer = {{.struct_size = sizeof newer}, {true, 99}};
    assert_ok(proctape_parse_statm(STATM, &newer.statm, NULL));
    assert_int_equal(newer.statm.struct_size, sizeof newer);
    assert_int_equal(newer.statm.data_pages, 2);
    assert_absent(newer.later);
}

TEST(a_size_that_was_never_set_is_refused)
{
    const size_t sizes[] = {0, 1, sizeof(struct proctape_statm) - 1, SIZE_MAX - 7};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct proctape_statm statm = {.struct_size = sizes[i]};
        assert_int_equal(proctape_parse_statm(STATM, &statm, NULL), -EINVAL);
        assert_int_equal(statm.size_pages, 0);
    }
    struct proctape_statm statm = {.struct_size = sizeof statm};
    assert_int_equal(proctape_parse_statm(BYTES("x"), &statm, &(struct proctape_parse_error){0}),
                     -EINVAL);
}

static void count_call(void *calls, const char *message)
{
    (void)message;
    ++*(int *)calls;
}

static int read_missing_file(const struct proctape_reader *reader)
{
    return proctape_snapshot_read(&(const char *){"/dev/null/missing"}, 1, reader);
}

TEST(an_older_reader_has_no_later_callbacks)
{
    int calls = 0;
    struct proctape_reader reader = {.struct_size = offsetof(struct proctape_reader, on_error),
                                     .context = &calls,
                                     .on_error = count_call};
    assert_int_equal(read_missing_file(&reader), -ENOTDIR);
    assert_int_equal(calls, 0);
}

TEST(a_newer_reader_is_refused_only_if_it_asks_for_more)
{
    int calls = 0;
    struct {
        struct proctape_reader reader;
        size_t later;
    } newer = {{.struct_size = sizeof newer, .context = &calls, .on_error = count_call}, 0};
    assert_int_equal(read_missing_file(&newer.reader), -ENOTDIR);
    newer.later = 1;
    assert_int_equal(read_missing_file(&newer.reader), -E2BIG);
    assert_int_equal(calls, 1);
}

#define assert_ends_at(type, member, offset)                                                       \
    assert_int_equal(offsetof(struct type, member) + sizeof(__typeof__((struct type){0}.member)),  \
                     offset)

// A member that is put anywhere but after these moves them, and breaks programs already built.
TEST(released_members_stay_where_they_are)
{
    if (sizeof(void *) != 8)
        skip(); // the figures are those of a 64-bit host
    assert_int_equal(sizeof(struct proctape_position), 32);
    assert_ends_at(proctape_parse_error, offset, 24);
    assert_ends_at(proctape_stat, rss_pages, 120);
    assert_ends_at(proctape_status, vm_hwm_kb, 440);
    assert_ends_at(proctape_statm, data_pages, 48);
    assert_ends_at(proctape_mapping, locked_kb, 240);
    assert_ends_at(proctape_time_in_state, ticks, 40);
    assert_ends_at(proctape_rss_stat, size_bytes, 56);
    assert_ends_at(proctape_reader, on_error, 40);
    assert_ends_at(proctape_manifest, interval_ns, 96);
    assert_ends_at(proctape_frame_info, realtime_ns, 56);
    assert_ends_at(proctape_keyed_value, value, 32);
    assert_ends_at(proctape_pressure, full_total_us, 40);
    assert_ends_at(proctape_kill, swap_bytes, 216);
    assert_ends_at(proctape_oom_task, swap_bytes, 96);
    assert_ends_at(proctape_event, lost_events, 96);
    assert_int_equal(sizeof(struct proctape_event_field), 48);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_older_caller_gets_what_it_has_room_for),
        cmocka_unit_test(a_newer_caller_finds_its_new_members_absent),
        cmocka_unit_test(a_size_that_was_never_set_is_refused),
        cmocka_unit_test(an_older_reader_has_no_later_callbacks),
        cmocka_unit_test(a_newer_reader_is_refused_only_if_it_asks_for_more),
        cmocka_unit_test(released_members_stay_where_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
