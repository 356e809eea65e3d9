#include "base/buffer.h"
#include "tests/unit/library/public.h"

#include <inttypes.h>

#define PAGE_BYTES 4096
#define HEADER_PAGE                                                                                \
    BYTES("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"                               \
          "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"                              \
          "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n")
#define FORMAT                                                                                     \
    BYTES("name: oom_score_adj_update\nID: 5\nformat:\n"                                           \
          "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"                   \
          "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n"                               \
          "\tfield:pid_t pid;\toffset:8;\tsize:4;\tsigned:1;\n"                                    \
          "\tfield:char comm[4];\toffset:12;\tsize:4;\tsigned:1;\n"                                \
          "\tfield:short oom_score_adj;\toffset:16;\tsize:2;\tsigned:1;\n"                         \
          "\tfield:u8 vendors[2];\toffset:18;\tsize:2;\tsigned:0;\n")

// At 256 ns: a record of five words after 1 ns, and one of an unknown format after 2 more.
#define PAGE(flags)                                                                                \
    "\0\1\0\0\0\0\0\0"                                                                             \
    "\44\0\0" flags "\0\0\0\0"                                                                     \
    "\45\0\0\0"                                                                                    \
    "\5\0\0\0\7\0\0\0\11\0\0\0"                                                                    \
    "app\0\xfe\xff\3\4"                                                                            \
    "\102\0\0\0"                                                                                   \
    "\6\0\0\0\7\0\0\0"                                                                             \
    "\14\0\0\0\0\0\0\0"
#define EVENTS                                                                                     \
    "257 5 oom_score_adj_update 7 pid=9 comm=app oom_score_adj=-2 vendors1=3 vendors2=4;259 6  0;"

static int list_event(void *listing, const struct proctape_event *event)
{
    if (event->is_loss)
        return buffer_printf(listing, "lost %" PRIu64 ";", event->lost_events.value);
    assert_ok(buffer_printf(listing, "%" PRIu64 " %u %.*s %d", event->ts_ns, (unsigned)event->id,
                            (int)event->name.size, event->name.data, (int)event->tid));
    for (size_t i = 0; i < event->field_count; i++) {
        const struct proctape_event_field *field = &event->fields[i];
        assert_ok(buffer_printf(listing, " %.*s%.0u=", (int)field->name.size, field->name.data,
                                (unsigned)field->element));
        assert_int_equal(field->kind == PROCTAPE_FIELD_UNSIGNED, field->element > 0);
        assert_ok(field->kind == PROCTAPE_FIELD_TEXT
                      ? buffer_printf(listing, "%.*s", (int)field->text.size, field->text.data)
                      : buffer_printf(listing, "%" PRId64, (int64_t)field->number));
    }
    return buffer_printf(listing, ";");
}

static int stop(void *context, const struct proctape_event *event)
{
    (void)context;
    return (int)event->ts_ns;
}

TEST(pages_give_their_events_with_the_kernels_fields)
{
    struct proctape_ftrace *ftrace = NULL;
    assert_ok(proctape_ftrace_new(HEADER_PAGE, false, &ftrace, NULL));
    assert_ok(proctape_ftrace_add_format(ftrace, FORMAT, NULL));
    assert_ok(proctape_ftrace_add_format(ftrace, FORMAT, NULL));
    static char pages[2][PAGE_BYTES] = {PAGE("\0"), PAGE("\xc0")};
    struct proctape_bytes both = {pages[0], sizeof pages};
    CLEANUP(buffer_done) struct buffer listing = {0};
    assert_ok(proctape_ftrace_decode(ftrace, both, list_event, &listing, NULL));
    assert_string_equal(listing.data, EVENTS "lost 12;" EVENTS);
    assert_int_equal(proctape_ftrace_decode(ftrace, both, stop, NULL, NULL), 257);

    pages[1][16] = '\42'; // too short for its fields
    listing.size = 0;
    struct proctape_parse_error error = {.struct_size = sizeof error};
    assert_int_equal(proctape_ftrace_decode(ftrace, both, list_event, &listing, &error), -EBADMSG);
    assert_string_equal(listing.data, EVENTS "lost 12;");
    assert_string_equal(error.field, "record");
    assert_in_range(error.offset, PAGE_BYTES + 16, PAGE_BYTES + 40);

    assert_int_equal(proctape_ftrace_add_format(ftrace, BYTES("name: a\n"), &error), -EBADMSG);
    assert_string_equal(error.field, "ID");
    proctape_ftrace_free(ftrace);
}

TEST(a_bad_header_makes_no_decoder)
{
    struct proctape_ftrace *ftrace = NULL;
    assert_int_equal(proctape_ftrace_new(BYTES("text"), false, &ftrace, NULL), -EBADMSG);
    assert_null(ftrace);
    proctape_ftrace_free(ftrace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_give_their_events_with_the_kernels_fields),
        cmocka_unit_test(a_bad_header_makes_no_decoder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
