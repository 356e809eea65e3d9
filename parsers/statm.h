// /proc/PID/statm. All zero for a task without an address space.
#pragma once

#include "base/macros.h"
#include "base/slice.h"
#include "parsers/parse_error.h"

struct proc_statm {
    uint64_t size_pages;
    uint64_t resident_pages;
    uint64_t shared_pages; // file plus shmem
    uint64_t text_pages;
    uint64_t data_pages;
};

/*@ requires readable(input);
    assigns *out, *error;
    ensures \result == 0 ==> \initialized(out); */
MUST_CHECK int statm_parse(struct slice input, struct proc_statm *out, struct parse_error *error);
