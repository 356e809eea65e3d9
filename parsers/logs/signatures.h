// How files begin that are often sent along with a log. Each takes the start of a file.
#pragma once

#include "base/slice.h"

/*@ requires readable(head);
    assigns \nothing; */
bool is_perfetto_trace(struct slice head);

/*@ requires readable(head);
    assigns \nothing; */
bool is_atop_log(struct slice head);

/*@ requires readable(head);
    assigns \nothing; */
bool is_sysstat_file(struct slice head);

/*@ requires readable(head);
    assigns \nothing; */
bool is_perf_data(struct slice head);

/*@ requires readable(head);
    assigns \nothing; */
bool is_core_file(struct slice head);

/*@ requires readable(head);
    assigns \nothing; */
bool is_heap_dump(struct slice head);

/*@ requires readable(head);
    assigns \nothing; */
bool is_binary_journal(struct slice head);

/*@ requires readable(head);
    assigns \nothing; */
bool is_other_archive(struct slice head);

/*@ requires readable(head);
    assigns \nothing; */
bool has_only_carriage_returns(struct slice head);

// Zeros do not count against it: a crash leaves them in a log.
/*@ requires readable(head);
    assigns \nothing; */
bool looks_like_text(struct slice head);

// Android's.
/*@ requires readable(head);
    assigns \nothing; */
bool is_bug_report(struct slice head);

// An Android bug report, or a log with lines of the kernel's. Either may quote ps and meminfo.
/*@ requires readable(head);
    assigns \nothing; */
bool is_system_log(struct slice head);

// Most of its lines begin with a time, or it is the kernel's from the boot on.
/*@ requires readable(head);
    assigns \nothing; */
bool looks_like_log(struct slice head);
