// How files begin that are often sent along with a log. Each takes the start of a file.
#pragma once

#include "base/slice.h"

bool is_perfetto_trace(struct slice head);
bool is_atop_log(struct slice head);
bool is_sysstat_file(struct slice head);
bool is_perf_data(struct slice head);
bool is_core_file(struct slice head);
bool is_heap_dump(struct slice head);
bool is_binary_journal(struct slice head);
bool is_other_archive(struct slice head);
bool has_only_carriage_returns(struct slice head);

// Zeros do not count against it: a crash leaves them in a log.
bool looks_like_text(struct slice head);

bool is_bug_report(struct slice head); // Android's

// An Android bug report, or a log with lines of the kernel's. Either may quote ps and meminfo.
bool is_system_log(struct slice head);

// Most of its lines begin with a time, or it is the kernel's from the boot on.
bool looks_like_log(struct slice head);
