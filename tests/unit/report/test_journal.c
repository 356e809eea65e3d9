#include "report/html/curve.h"
#include "report/journal/journal.h"
#include "tests/support/unit.h"

#include <stdio.h>

#define ROWS 40
#define SAMPLES 3000

// What is put in follows from the sample and the row, so any instant can be checked alone.
static bool is_there(uint64_t number, uint64_t id)
{
    return (number / (7 + id)) % 5 != 0;
}

static int64_t value_of(uint64_t number, uint64_t id, size_t field)
{
    uint64_t seed = number / (1 + field % 3) * 1000 + id * FIELD_COUNT + field;
    return field == FIELD_FDS ? (int64_t)random_below(&seed, INT64_MAX)
                              : (int64_t)random_below(&seed, 50) - 1;
}

static struct slice name_of(uint64_t number, uint64_t id, char text[32])
{
    snprintf(text, 32, "%d-%d", (int)id, (int)(number / 100));
    return slice_of(text);
}

static uint64_t time_of(uint64_t number)
{
    return number * NS_PER_S + number % 7;
}

static void put_sample(struct journal *journal, uint64_t number)
{
    journal_begin(journal, time_of(number), number % 500 == 0 ? 0 : number * number);
    for (uint64_t id = 0; id < ROWS; id++) {
        struct row *row = idmap_find(&journal->last.rows, id);
        if (row && !is_there(number, id))
            journal_remove_row(journal, row);
        if (!is_there(number, id))
            continue;
        char text[32];
        row = row ? row : journal_add_row(journal, id);
        for (size_t field = 0; field < FIELD_COUNT; field++)
            journal_set(journal, row, (enum row_field)field, value_of(number, id, field));
        journal_set_text(journal, row, ROW_TEXT_NAME, name_of(number, id, text));
    }
    assert_ok(journal->error);
}

static void assert_sample(const struct instant *instant, uint64_t number)
{
    assert_int_equal(instant->number, number);
    assert_int_equal(instant->ts_ns, time_of(number));
    assert_int_equal(instant->previous_ns, time_of(number - 1));
    assert_int_equal(instant->realtime_ns, number % 500 == 0 ? 0 : number * number);
    for (uint64_t id = 0; id < ROWS; id++) {
        const struct row *row = instant_row(instant, id);
        assert_int_equal(row != NULL, is_there(number, id));
        char text[32];
        if (row)
            assert_slice_equal(row_text(row, ROW_TEXT_NAME), name_of(number, id, text));
        for (size_t field = 0; row && field < FIELD_COUNT; field++) {
            int64_t now = value_of(number, id, field);
            int64_t before = is_there(number - 1, id) ? value_of(number - 1, id, field) : -1;
            int64_t change = 0;
            bool has_change = now >= 0 && before >= 0;
            assert_int_equal(row->fields[field], now);
            assert_int_equal(instant_change(instant, row, (enum row_field)field, &change),
                             has_change);
            assert_int_equal(change, has_change ? now - before : 0);
        }
    }
}

TEST(any_instant_comes_back_from_memory_or_from_the_file)
{
    struct failure failure = {0};
    CLEANUP(journal_done) struct journal journal = JOURNAL_INIT(&failure);
    CLEANUP(journal_cursor_done) struct journal_cursor cursor = {.journal = &journal};
    journal.memory_bytes = MIB / 2;
    for (uint64_t number = 1; number <= SAMPLES; number++) {
        put_sample(&journal, number);
        assert_ok(journal_seek(&cursor, UINT64_MAX));
        assert_sample(&cursor.instant, number);
    }
    assert_true(journal.spool.written > 0 && journal.packed_bytes <= MIB / 2);

    uint64_t seed = 1;
    for (size_t i = 0; i < 60; i++) {
        uint64_t number = 2 + random_below(&seed, SAMPLES - 1);
        assert_ok(journal_seek_time(&cursor, time_of(number)));
        assert_sample(&cursor.instant, number);
        assert_ok(journal_seek_time(&cursor, time_of(number) - 1));
        assert_sample(&cursor.instant, number - 1);
    }
    for (size_t i = 1; i < journal.blocks.count; i++) {
        assert_ok(journal_seek(&cursor, journal.blocks.items[i].first_number));
        assert_sample(&cursor.instant, journal.blocks.items[i].first_number);
    }
    assert_ok(journal_seek_time(&cursor, 0));
    assert_sample(&cursor.instant, 1);
}

TEST(a_journal_that_forgets_writes_no_file)
{
    struct failure failure = {0};
    CLEANUP(journal_done) struct journal journal = JOURNAL_INIT(&failure);
    CLEANUP(journal_cursor_done) struct journal_cursor cursor = {.journal = &journal};
    journal.memory_bytes = MIB / 2;
    journal.forgets = true;
    for (uint64_t number = 1; number <= SAMPLES; number++) {
        put_sample(&journal, number);
        if (number == 5)
            assert_ok(journal_seek(&cursor, 3));
    }
    uint64_t first = journal_start(&journal)->first_number;
    assert_true(first > 5 && journal.spool.files.count == 0);
    assert_ok(journal_seek(&cursor, 4));
    assert_sample(&cursor.instant, first);
}

// A day of noise on a slope, with a spike of two samples.
static int64_t noisy_value(uint64_t second)
{
    uint64_t seed = second;
    return (int64_t)(16000 + second / 50 + random_below(&seed, 300)) +
           (second / 2 == 20000 ? 60000 : 0);
}

TEST(a_curve_bounds_every_value_and_keeps_a_spike_in_its_place)
{
    CLEANUP(curve_done) struct curve curve = {0};
    for (uint64_t second = 0; second < 86400; second++)
        assert_ok(curve_add(&curve, 1024, second * NS_PER_S, noisy_value(second)));
    assert_ok(curve_reduce(&curve, 100));
    assert_int_equal(curve.points.count, 100);

    for (size_t i = 0; i + 1 < curve.points.count; i++) {
        const struct curve_point *point = &curve.points.items[i];
        int64_t low = INT64_MAX;
        int64_t high = 0;
        bool was_sampled = false;
        for (uint64_t ns = point->ts_ns; ns < point[1].ts_ns; ns += NS_PER_S) {
            low = MIN(low, noisy_value(ns / NS_PER_S));
            high = MAX(high, noisy_value(ns / NS_PER_S));
            was_sampled |= point->value == noisy_value(ns / NS_PER_S);
        }
        assert_true(point->low == low && point->high == high && was_sampled);
        if (high > 70000)
            assert_true(point->ts_ns == 40000 * NS_PER_S && point[1].ts_ns == 40002 * NS_PER_S);
    }
    assert_true(curve_peak(&curve) > 70000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_instant_comes_back_from_memory_or_from_the_file),
        cmocka_unit_test(a_journal_that_forgets_writes_no_file),
        cmocka_unit_test(a_curve_bounds_every_value_and_keeps_a_spike_in_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
