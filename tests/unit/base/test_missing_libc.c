#include "base/macros.h"
#include "base/missing_libc.h"
#include "tests/support/unit.h"

#define LONGEST 4

// The Nth of all the texts of up to LONGEST of these characters; false after the last.
static bool nth_text(size_t number, char text[LONGEST + 1])
{
    static const char characters[] = "019a.";
    size_t size = 0;
    for (; number > 0; number = (number - 1) / strlen(characters)) {
        if (size == LONGEST)
            return false;
        text[size++] = characters[(number - 1) % strlen(characters)];
    }
    text[size] = '\0';
    return true;
}

static void versions_are_ordered_as_by_the_c_library(void **state)
{
    (void)state;
    char left[LONGEST + 1];
    char right[LONGEST + 1];
    for (size_t i = 0; nth_text(i, left); i++)
        for (size_t j = 0; nth_text(j, right); j++)
            if (ORDER_OF(own_strverscmp(left, right), 0) != ORDER_OF(strverscmp(left, right), 0))
                fail_msg("'%s' and '%s'", left, right);
}

static void the_last_byte_is_found_as_by_the_c_library(void **state)
{
    (void)state;
    static const char bytes[] = "a\xff/\0a/\xff";
    for (size_t size = 0; size <= sizeof bytes; size++)
        for (int byte = -1; byte < 256; byte++)
            assert_ptr_equal(own_memrchr(bytes, byte, size), memrchr(bytes, byte, size));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(versions_are_ordered_as_by_the_c_library),
        cmocka_unit_test(the_last_byte_is_found_as_by_the_c_library),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
