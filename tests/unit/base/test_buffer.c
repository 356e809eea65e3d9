#include "base/buffer.h"
#include "tests/support/unit.h"

static void a_full_list_is_too_large_and_not_out_of_memory(void **state)
{
    (void)state;
    size_t most = BUFFER_MAX_BYTES / sizeof(uint64_t);
    LIST(uint64_t) list = {.count = most, .capacity = most};
    assert_int_equal(LIST_PUSH(&list, 1), -E2BIG);
    assert_int_equal(list.count, most);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_list_is_too_large_and_not_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
