#include "import/formats.h"

#include "base/text.h"
#include "import/kill_logs.h"
#include "import/sample_stream.h"
#include "import/traces/traces.h"
#include "parsers/ftrace/text_header.h"
#include "parsers/logs/signatures.h"

static bool is_anything(struct slice head)
{
    (void)head;
    return true;
}

#define OTHER_TOOL "give proctape a recording, a kernel log or a log of ps or top"

// The first that fits stands. These have marks of their own.
static const struct import_format marked_formats[] = {
    {"a trace.dat", trace_dat_probe, .unpack = trace_dat_unpack},
    {"the output of atrace -z", atrace_probe, .unpack = atrace_unpack},
    {"a systrace page", systrace_html_probe, .unpack = systrace_html_unpack},
    {"systrace's JSON", systrace_json_probe, .unpack = systrace_json_unpack},

    {"a Perfetto trace", is_perfetto_trace,
     .advice = "open it at ui.perfetto.dev, or give proctape the text that 'traceconv systrace' "
               "makes of it; if proctape wrote it, give the snapshot (record -s)"},
    {"an atop log", is_atop_log, .advice = "read it with 'atop -r FILE -m', or " OTHER_TOOL},
    {"a file of sysstat's", is_sysstat_file,
     .advice = "read it with 'sar -r -f FILE', or give proctape the output of 'pidstat -r'"},
    {"a perf.data file", is_perf_data,
     .advice = "read it with 'perf report -i FILE', or " OTHER_TOOL},
    {"a core file", is_core_file,
     .advice = "open it with gdb, or a kernel's with crash; 'makedumpfile --dump-dmesg' gets a "
               "kernel's log out for proctape"},
    {"a heap dump or heap profile", is_heap_dump,
     .advice = "open it with its own runtime's tools, or " OTHER_TOOL},
    {"a binary journal of systemd's", is_binary_journal,
     .advice = "use 'journalctl --file FILE | proctape report -'"},
    {"an lz4, lzo, 7z or rar file", is_other_archive,
     .advice = "unpack it first; zip, tar, gzip, bzip2, xz and zstd are read"},
    {"UTF-16 text", text_is_utf16, .advice = "convert it with: iconv -f UTF-16 -t UTF-8"},
    {"text with CR-only line ends", has_only_carriage_returns,
     .advice = "convert it with: tr '\\r' '\\n'"},

    {"an ftrace text trace", text_looks_like_trace, .open = text_stream_open},
};

// To tell these, each line of the head is parsed.
static const struct import_format log_formats[] = {
    {"a log of ps, top or pidstat", sample_log_has_table, .open = sample_stream_open},
    {"a system's log", is_system_log, .open = kill_log_open},
    {"a copy of status, meminfo or smaps", sample_log_has_copy, .open = sample_stream_open},
    // A kill may come anywhere in a log, whatever its start looks like.
    {"a log", is_anything, .open = kill_log_open},
};

const struct import_format *import_marked_format_of(struct slice head)
{
    static const struct import_format unmarked = {0};
    for (size_t i = 0; i < COUNT_OF(marked_formats); i++)
        if (marked_formats[i].probe(head))
            return &marked_formats[i];
    return &unmarked;
}

const struct import_format *import_format_of(struct slice head)
{
    const struct import_format *format = import_marked_format_of(head);
    if (format->name)
        return format;
    format = log_formats;
    while (!format->probe(head))
        format++;
    return format;
}

int import_refuse_unknown(const struct import *import, const struct import_file *file)
{
    if (sample_log_has_sizeless_table(import_file_head(file)))
        return failure_set(import->reading->failure, -EINVAL,
                           "%s was taken for a table of processes, but has no row with an RSS or "
                           "a VSZ; log 'ps aux', 'top -b' or 'pidstat -r'",
                           file->name.data);
    return failure_set(import->reading->failure, -EINVAL,
                       "%s is not a snapshot, a zip, a tar, a trace or a log that proctape knows, "
                       "or its start is damaged. It was taken for %s, and has no kill report, no "
                       "table of ps, top or pidstat with its header, and no status, meminfo or "
                       "smaps; 'proctape parse' reads other files of /proc",
                       file->name.data,
                       looks_like_text(import_file_head(file)) ? "text" : "binary data");
}
