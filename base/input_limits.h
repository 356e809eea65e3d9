// Every limit on input. docs/robustness.md gives the real use that each is set above.
#pragma once

#include "base/macros.h"

// Bytes in one file.
#define LIMIT_SMALL_FILE_BYTES (64 * KIB)
#define LIMIT_STATUS_BYTES (4 * MIB)
#define LIMIT_CMDLINE_BYTES (8 * MIB)
#define LIMIT_TABLE_FILE_BYTES (4 * MIB)
#define LIMIT_SMAPS_BYTES (1 * GIB)
#define LIMIT_FTRACE_CHUNK_BYTES (64 * MIB)
#define LIMIT_MOUNTINFO_BYTES (64 * MIB)
#define LIMIT_TRACE_TABLES_BYTES (64 * MIB) // a section of a trace.dat, or its head in version 6
#define LIMIT_SYSTRACE_JSON_BYTES (512 * MIB)
#define LIMIT_MANIFEST_BYTES (64 * KIB)
#define LIMIT_FRAME_ENTRY_BYTES (256 * MIB)

// Of logs that are given as input.
#define LIMIT_LOG_LINE_BYTES (256 * KIB)   // the rest of a longer line is left out
#define LIMIT_KILL_REPORT_BYTES (64 * MIB) // and of a longer report
#define LIMIT_KILL_REPORTS 262144
#define LIMIT_LOG_SAMPLE_BYTES (1 * GIB) // of ps, top or cat

// Bytes in all files of one frame, and in its ftrace data, which is held until the frame closes.
#define LIMIT_FRAME_BYTES (16 * GIB)
#define LIMIT_FRAME_FTRACE_BYTES (512 * MIB)

#define LIMIT_PROCESSES 1048576
#define LIMIT_CGROUPS 65536
#define LIMIT_THREADS 4194304
#define LIMIT_DESCRIPTORS 1048576 // of one process
#define LIMIT_MAPPINGS 1048576    // of one process
#define LIMIT_CPUS 1024           // Perfetto refuses a trace that names a higher one
#define LIMIT_FREQUENCIES 4096    // lines of one time_in_state file
#define LIMIT_TIME_IN_STATE_CACHE 4194304
#define LIMIT_NAMESPACE_LEVELS 33 // the kernel's own limit
#define LIMIT_EVENT_TYPES 8192
#define LIMIT_EVENT_FIELDS 128
#define LIMIT_TRACKED_TASKS 65536 // known only from ftrace; past it the idle ones are forgotten
#define LIMIT_FTRACE_PAGE_BYTES (1 * MIB)
#define LIMIT_PENDING_EVENTS 1048576 // that wait for a watermark; past it the oldest go first
#define LIMIT_TRACE_LINE_BYTES (256 * KIB)
#define LIMIT_ZSTD_WINDOW_LOG 27
#define LIMIT_SPOOLED_FILES 16777216  // in all inputs that cannot be read front to back
#define LIMIT_FOREIGN_TRACES 256      // text traces and tracefs trees in one replay
#define LIMIT_SNAPSHOTS 16384         // joined in one replay
#define LIMIT_SPARSE_BYTES (64 * MIB) // in the holes of an archive's sparse files
