// The whole path for any input: archives, and logs and saved traces, in an archive or not.
#include "fuzz/harness.h"
#include "fuzz/input_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_input(fuzz_input(data, size), REACH_ANY_INPUT);
    return 0;
}
