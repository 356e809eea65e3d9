// The input, the C library and the compiler's built-in functions, as Eva sees them.

#include "scripts/proof/builtins.h"
#include "scripts/proof/eva/driver.h"

volatile uint64_t any;

extern char input[ANY_TEXT_BYTES];

static size_t any_up_to(size_t most)
{
    size_t size = any;
    return size <= most ? size : most;
}

struct slice any_text(void)
{
    return (struct slice){any ? input : NULL, any_up_to(sizeof input)};
}

struct cursor any_cursor(void)
{
    return (struct cursor){any_text().data, any, any};
}

static void read_bytes(const char *bytes, size_t size)
{
    if (size > 0 && any)
        any = (uint64_t)bytes[any_up_to(size - 1)];
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void *memchr(const void *bytes, int byte, size_t size)
{
    (void)byte;
    read_bytes(bytes, size);
    return size > 0 && any ? (char *)bytes + any_up_to(size - 1) : NULL;
}

void *memrchr(const void *bytes, int byte, size_t size)
{
    return memchr(bytes, byte, size);
}

int memcmp(const void *a, const void *b, size_t size)
{
    read_bytes(a, size);
    read_bytes(b, size);
    return (int)any;
}

size_t strnlen(const char *text, size_t most)
{
    read_bytes(text, most);
    return any_up_to(most);
}

size_t strlen(const char *text)
{
    return strnlen(text, sizeof input);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// NOLINTNEXTLINE(clang-diagnostic-missing-prototypes): scripts/proof/string.h has it
unsigned long long any_integer_from(const char *bytes, size_t size)
{
    read_bytes(bytes, size);
    return any;
}

bool any_arithmetic(uint64_t a, uint64_t b, uint64_t *result)
{
    (void)a, (void)b;
    *result = any;
    return any;
}

uint64_t any_permutation(uint64_t value)
{
    (void)value;
    return any;
}
