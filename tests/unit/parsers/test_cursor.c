#include "parsers/cursor.h"
#include "tests/support/unit.h"

static bool scan_unsigned(struct cursor *c, uint64_t *out)
{
    return cursor_unsigned(c, UINT64_MAX, out);
}

static bool scan_percent(struct cursor *c, uint64_t *out)
{
    return cursor_unsigned(c, 100, out);
}

static bool scan_signed(struct cursor *c, uint64_t *out)
{
    return cursor_signed(c, INT64_MIN, INT64_MAX, (int64_t *)out);
}

TEST(reads_a_number_or_changes_nothing)
{
    static const struct {
        bool (*scan)(struct cursor *, uint64_t *);
        const char *text;
        size_t taken; // 0 for a failure
        uint64_t value;
    } cases[] = {
        {scan_unsigned, "007x", 3, 7},
        {scan_unsigned, "18446744073709551615", 20, UINT64_MAX},
        {scan_unsigned, "18446744073709551616", 0, 0},
        {scan_unsigned, "18446744073709551620", 0, 0},
        {scan_unsigned, " 1", 0, 0},
        {scan_unsigned, "", 0, 0},
        {scan_percent, "100", 3, 100},
        {scan_percent, "101", 0, 0},
        {scan_signed, "-9223372036854775808", 20, (uint64_t)INT64_MIN},
        {scan_signed, "-9223372036854775809", 0, 0},
        {scan_signed, "9223372036854775807", 19, INT64_MAX},
        {scan_signed, "9223372036854775808", 0, 0},
        {scan_signed, "-0", 2, 0},
        {scan_signed, "-", 0, 0},
        {cursor_hex, "0aF9g", 4, 0xaf9},
        {cursor_hex, "ffffffffffffffff", 16, UINT64_MAX},
        {cursor_hex, "10000000000000000", 0, 0},
        {cursor_kb, "12 kB \r", 7, 12},
        {cursor_kb, "12 k", 0, 0},
        {cursor_kb, "12 kBs", 0, 0},
        {cursor_seconds, "1.5:", 3, 1500000000},
        {cursor_seconds, "0.0000000019", 12, 1},
        {cursor_seconds, "1.", 0, 0},
        {cursor_seconds, "18446744073.9", 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct cursor c = cursor_of(slice_of(cases[i].text));
        uint64_t value = 0;
        assert_int_equal(cases[i].scan(&c, &value), cases[i].taken > 0);
        assert_int_equal(c.at, cases[i].taken);
        assert_int_equal(value, cases[i].value);
    }
}

TEST(reads_integers_in_either_byte_order)
{
    static const struct {
        size_t width;
        bool big_endian;
        uint64_t plain;
        int64_t with_sign;
    } cases[] = {
        {1, false, 0x80, -128},
        {2, false, 0x0180, 0x0180},
        {2, true, 0x8001, -0x7fff},
        {4, false, 0xff020180, -0xfdfe80},
        {8, false, 0x07060504ff020180, 0x07060504ff020180},
        {8, true, 0x800102ff04050607, -0x7ffefd00fbfaf9f9},
    };
    struct slice bytes = SLICE("\x80\x01\x02\xff\x04\x05\x06\x07\x08");
    uint64_t plain;
    int64_t with_sign;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct cursor a = cursor_of(bytes);
        struct cursor b = a;
        assert_true(cursor_read_unsigned(&a, cases[i].width, cases[i].big_endian, &plain));
        assert_true(cursor_read_signed(&b, cases[i].width, cases[i].big_endian, &with_sign));
        assert_int_equal(plain, cases[i].plain);
        assert_int_equal(with_sign, cases[i].with_sign);
        assert_true(a.at == cases[i].width && b.at == a.at);
    }
    struct cursor c = cursor_of(bytes);
    assert_false(cursor_read_signed(&c, 0, false, &with_sign));
    assert_false(cursor_read_signed(&c, 9, false, &with_sign));
    assert_true(cursor_skip(&c, 6));
    assert_false(cursor_read_unsigned(&c, 4, false, &plain));
    assert_false(cursor_skip(&c, SIZE_MAX));
    assert_int_equal(c.at, 6);
    assert_true(cursor_read_signed(&c, 3, false, &with_sign));
    assert_int_equal(with_sign, 0x080706);
}

TEST(takes_off_each_kind_of_line_end)
{
    static const char *const lines[] = {"a", "b", "c", "d\r", ""};
    struct cursor c = cursor_text(SLICE("\xef\xbb\xbf"
                                        "a\nb\r\nc\r\r\nd\r\r\r\n\nlast"),
                                  0);
    struct cursor line;
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        assert_true(cursor_whole_line(&c, &line));
        assert_slice_equal(cursor_rest(&line), slice_of(lines[i]));
    }
    assert_false(cursor_whole_line(&c, &line));
    assert_true(cursor_line(&c, &line));
    assert_slice_equal(cursor_rest(&line), SLICE("last"));
    assert_false(cursor_line(&c, &line));
}

TEST(a_part_keeps_to_its_bytes_and_to_the_offsets_of_the_whole)
{
    struct cursor c = cursor_at(SLICE("skip 1234:"), 5);
    struct cursor part;
    struct cursor before;
    uint64_t value = 0;
    assert_true(cursor_take(&c, 2, &part));
    assert_false(cursor_literal(&part, SLICE("123")));
    assert_false(cursor_until(&part, ':', &before));
    assert_true(cursor_unsigned(&part, UINT64_MAX, &value));
    assert_int_equal(value, 12);
    assert_int_equal(part.at, 7);
    assert_int_equal(cursor_peek(&part), -1);
    assert_int_equal(cursor_at(SLICE("ab"), 9).at, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_number_or_changes_nothing),
        cmocka_unit_test(reads_integers_in_either_byte_order),
        cmocka_unit_test(takes_off_each_kind_of_line_end),
        cmocka_unit_test(a_part_keeps_to_its_bytes_and_to_the_offsets_of_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
