// /proc/PID/status and /proc/PID/task/TID/status.
#pragma once

#include "base/input_limits.h"
#include "parsers/cursor.h"

enum status_field {
    STATUS_TGID,
    STATUS_PID,
    STATUS_PPID,
    STATUS_UID, // the real one, 0 to 2^32 - 1 even where an old kernel printed it signed
    STATUS_THREADS,
    STATUS_KTHREAD,
    STATUS_VM_SIZE_KB,
    STATUS_VM_RSS_KB,
    STATUS_RSS_ANON_KB,
    STATUS_RSS_FILE_KB,
    STATUS_RSS_SHMEM_KB,
    STATUS_VM_SWAP_KB,
    STATUS_VM_LCK_KB,
    STATUS_VM_HWM_KB,

    // A fault in one of these lines makes that field absent and nothing else, so a row added here
    // cannot change what a released snapshot gives.
    STATUS_FIRST_LENIENT,
    STATUS_VM_PTE_KB = STATUS_FIRST_LENIENT,
    STATUS_HUGETLB_KB,
    STATUS_FIELD_COUNT
};

// The key in the file, and the name in JSON.
/*@ requires field < STATUS_FIELD_COUNT;
    assigns \nothing; */
const char *status_field_key(unsigned field);
/*@ requires field < STATUS_FIELD_COUNT;
    assigns \nothing; */
const char *status_field_name(unsigned field);

struct proc_status {
    bool has_name;
    struct slice escaped_name;
    char state;       // 0 if absent
    uint32_t present; // a bit for each status_field
    uint64_t values[STATUS_FIELD_COUNT];
    size_t read_bytes;  // if not 0, any input that starts with the same bytes gives the same
    size_t nspid_count; // 0 if absent; outermost first
    int32_t nspid[LIMIT_NAMESPACE_LEVELS];
};

/*@ requires readable(input);
    assigns *out, *error;
    ensures \result == 0 ==> readable(out->escaped_name); */
MUST_CHECK int status_parse(struct slice input, struct proc_status *out, struct parse_error *error);

// Writes the name as stat has it, cut to `capacity`, and returns its size.
/*@ requires readable(escaped) && \valid(name + (0 .. capacity - 1));
    assigns name[0 .. capacity - 1];
    ensures \result <= capacity && \initialized(name + (0 .. \result - 1)); */
size_t status_unescape_name(struct slice escaped, char *name, size_t capacity);
