// The kills in all logs among the inputs. A log is searched as it is opened and only its reports
// are kept, so that those of several logs can be put in order and a kill that two tell of is one.
#pragma once

#include "import/import_file.h"
#include "import/import_stream.h"
#include "parsers/logs/kill_report.h"
#include "parsers/logs/table_rows.h"

struct kept_report {
    size_t text; // in the spool; also its place in the order of reading
    size_t log;
    enum log_killer killer;
    enum kill_evidence evidence;
    int32_t pid;        // of the first victim; without one, of the task that asked
    uint64_t name_hash; // 0 without a name
    int64_t virt_bytes;
    size_t detail; // how much it tells
    bool has_uptime;
    uint64_t uptime_ns;
    uint64_t date_ns; // 0 if unknown
    uint64_t start_ns;
};

struct kill_logs {
    struct spool spool;
    LIST(struct kept_report) reports;
    size_t log_count;
    const char *first_name; // of an input
    bool has_log;           // some file looked like one
    bool has_bare_log;
    bool needs_page_size; // some report has sizes in pages
    uint64_t page_bytes;
    bool page_is_guessed;
};

// Searches the file to its end, and adds to `import->kill_logs`. Fails if it is an input of its own
// and no log at all.
MUST_CHECK int kill_log_open(struct import *import, struct import_file **file,
                             struct import_stream **out);

// The same, but with `columns` the file is a log of samples, and need not tell of a kill. They are
// those of its tables, whose rows are passed over, or zeroed.
MUST_CHECK int kill_log_search(struct import *import, struct import_file *file,
                               const struct table_columns *columns);

void kill_logs_free(struct kill_logs *logs);

// kill_order.c: leaves one report of each kill, in order, and gives each its start_ns.
MUST_CHECK int kill_logs_order(struct import *import, struct kill_logs *logs);

// kill_stream.c: after the last log. Each report is a sample.
MUST_CHECK int kill_stream_open(struct import *import, struct import_stream **out);

// An empty sample, which says that logs were searched.
MUST_CHECK int kill_logs_play_nothing(struct import *import);
