// The whole path for snapshots and for archives of /proc and tracefs. In fuzz_any_input these get
// few runs: a damaged archive is read as a log, and logs are slow and have endless forms.
#include "fuzz/harness.h"
#include "fuzz/input_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_input(fuzz_input(data, size), REACH_ARCHIVES);
    return 0;
}
