#include "import/sample_stream.h"

#include "import/kill_logs.h"
#include "import/listed.h"
#include "import/log_samples.h"
#include "import/sample_clock.h"
#include "parsers/logs/pasted.h"
#include "parsers/logs/scan.h"
#include "parsers/logs/signatures.h"
#include "parsers/smaps.h"

#include <stdlib.h>

#define MOST_ROWS_OF_HEAD 50 // a longer table of ps is taken to be whole
#define COMM_BYTES 15
#define PROBED_LINE_BYTES 1024

struct sample_stream {
    struct import_stream stream;
    struct import *import;
    struct log_samples samples;
    struct sample_clock clock;
    struct listed_set own_listed;
    size_t last_rows;
    bool is_lone; // it has one sample
    bool has_warned;
};

static const char *const meminfo_keys[TOP_FIGURE_COUNT] = {
    [TOP_TOTAL] = "MemTotal",       [TOP_FREE] = "MemFree",       [TOP_AVAILABLE] = "MemAvailable",
    [TOP_BUFFERS] = "Buffers",      [TOP_CACHED] = "Cached",      [TOP_SHARED] = "Shmem",
    [TOP_SWAP_TOTAL] = "SwapTotal", [TOP_SWAP_FREE] = "SwapFree",
};

static bool is_size(const struct sample_line *line)
{
    return line->kind == SAMPLE_LINE_COPIED && slice_ends_with(line->text, SLICE(" kB"));
}

// A kernel thread's status has no size.
static bool is_copy(const struct sample_line *line)
{
    return is_size(line) ||
           (line->kind == SAMPLE_LINE_COPIED && slice_equals(line->key, SLICE("TracerPid")));
}

static bool is_table(const struct sample_line *line)
{
    return line->kind == SAMPLE_LINE_ROW || line->kind == SAMPLE_LINE_TOP_MEMORY;
}

static bool has_line(struct slice head, bool (*fits)(const struct sample_line *),
                     struct sample_scanner *scanner)
{
    struct cursor lines = cursor_text(head, 0);
    for (struct cursor text; cursor_line(&lines, &text);) {
        char clean[PROBED_LINE_BYTES];
        struct slice raw = {cursor_rest(&text).data, MIN(cursor_left(&text), sizeof clean)};
        struct slice probed = {clean, terminal_line_clean(raw, clean)};
        struct sample_line line;
        sample_line_parse(scanner, cursor_of(probed), &line);
        if (fits(&line))
            return true;
    }
    return false;
}

static bool is_row(const struct sample_line *line)
{
    return line->kind == SAMPLE_LINE_ROW;
}

// A bug report has tables of many moments and kinds, with no times between them.
bool sample_log_has_table(struct slice head)
{
    return !is_bug_report(head) && has_line(head, is_table, &(struct sample_scanner){0});
}

bool sample_log_has_sizeless_table(struct slice head)
{
    struct sample_scanner scanner = {0};
    return !has_line(head, is_row, &scanner) && scanner.columns.count > 0;
}

static bool is_header(const struct sample_line *line)
{
    return line->kind == SAMPLE_LINE_HEADER;
}

bool sample_log_is_header(struct slice line)
{
    return has_line(line, is_header, &(struct sample_scanner){0});
}

bool sample_log_has_copy(struct slice head)
{
    return has_line(head, is_copy, &(struct sample_scanner){0});
}

// From what size on a process that is not listed has ended. One that merely fell out of
// `ps --sort=-rss | head` has not.
static int64_t gone_from_kb(const struct sample_stream *log)
{
    const struct log_sample *sample = &log->samples.sample;
    bool lacks_rows = sample->rows < sample->task_count;
    if (sample->is_cut || log->samples.scanner.columns.tool == TOOL_PIDSTAT ||
        (log->samples.has_ended && lacks_rows && sample->rows < log->last_rows) ||
        (sample->rows == 0 && (log->is_lone || (sample->tables == 0 && log->last_rows > 0))))
        return LISTED_NONE_GONE;
    bool by_pid = true;
    bool by_size = true;
    const struct sample_part *last = NULL;
    for (size_t i = 0; i < sample->parts.count; i++) {
        const struct sample_part *part = &sample->parts.items[i];
        if (part->kind != FILE_PROCESS_FIGURES)
            continue;
        by_pid &= !last || last->pid < part->pid;
        by_size &= !last || last->rss_kb >= part->rss_kb;
        last = part;
    }
    bool is_short = sample->task_count > 0 ? lacks_rows : sample->rows <= MOST_ROWS_OF_HEAD;
    if (by_pid || !is_short || (sample->rows != log->last_rows && !log->is_lone))
        return LISTED_ALL_GONE;
    return by_size ? last->rss_kb + 1 : LISTED_NONE_GONE;
}

// smaps does not say whose it is. Its first file is the program, if that has code and is no
// library: a runtime may put its own files below.
static int give_name_of_smaps(struct import *import, int32_t pid, struct slice smaps)
{
    struct smaps_mapping mapping;
    struct parse_error error;
    struct slice path = {0};
    bool has_code = false;
    for (size_t offset = 0; !has_code && smaps_next(smaps, &offset, &mapping, &error) > 0;) {
        if (path.size == 0 && slice_starts_with(mapping.path, SLICE("/")))
            path = mapping.path;
        has_code =
            path.size > 0 && mapping.permissions[2] == 'x' && slice_equals(mapping.path, path);
    }
    if (!has_code || slice_starts_with(path, SLICE("/dev/")) ||
        slice_starts_with(path, SLICE("/memfd:")))
        return 0;
    struct cursor name = cursor_at(path, path_folder(path).size);
    struct cursor program;
    if (scan_past(&name, SLICE(" (deleted)"), &program))
        name = program;
    if (cursor_at_end(&name) || scan_has(name, SLICE(".so")) || scan_has(name, SLICE(".oat")))
        return 0;
    return import_give(
        import, &(struct file_id){FILE_COMM, .pid = pid},
        (struct slice){cursor_rest(&name).data, MIN(cursor_left(&name), COMM_BYTES)});
}

static int give_part(struct sample_stream *log, struct listed_set *listed,
                     const struct sample_part *part)
{
    struct slice bytes = {log->samples.sample.bytes.data + part->offset, part->size};
    // Two files may be a reboot apart. Inside a log, a new name is an exec.
    int result = part->pid > 0 ? listed_add(listed, part->pid, log->is_lone ? part->name_hash : 0,
                                            part->rss_kb)
                               : 0;
    if (result > 0 && part->kind == FILE_SMAPS)
        result = give_name_of_smaps(log->import, part->pid, bytes);
    if (result < 0)
        return result;
    if (bytes.size > file_kinds[part->kind].max_bytes)
        return member_refuse(log->samples.lines.file->name.data,
                             slice_of(file_kinds[part->kind].name),
                             file_kinds[part->kind].max_bytes, log->import->reading->failure);
    return import_give(log->import, &(struct file_id){part->kind, .pid = part->pid}, bytes);
}

static int ask_for_interval(const struct sample_stream *log)
{
    return failure_set(log->import->reading->failure, -EINVAL,
                       "%s has several samples, but no time for each; give the time between them "
                       "with --interval, such as --interval 5s",
                       log->samples.lines.file->name.data);
}

static int read_ahead(struct sample_stream *log)
{
    struct log_samples *samples = &log->samples;
    log->stream.next_ns = NEVER_NS;
    int result = log_samples_next(samples);
    if (result == 0 && samples->damage == -EBADMSG && log->clock.has_started)
        log->import->damage = samples->damage;
    else if (result == 0)
        return samples->damage;
    if (result <= 0)
        return result;
    uint64_t interval_ns = log->import->reading->options->interval_ns;
    if (log_time_is_known(&samples->sample.time))
        sample_clock_set(&log->clock, samples->sample.time, &samples->day);
    else
        sample_clock_step(&log->clock, interval_ns > 0 ? interval_ns : log->clock.step_ns);
    if (log->clock.went_back && !log->has_warned)
        read_context_warn(log->import->reading,
                          "%s: its time goes back; the samples keep their order, and that step is "
                          "taken to be as long as the one before",
                          samples->lines.file->name.data);
    log->has_warned |= log->clock.went_back;
    log->stream.next_ns = log->clock.now_ns;
    return 0;
}

static int play_sample(struct import_stream *stream, uint64_t watermark_ns)
{
    struct sample_stream *log = (struct sample_stream *)stream;
    const struct log_sample *sample = &log->samples.sample;
    struct listed_set *listed = log->is_lone ? log->import->lone_listed : &log->own_listed;
    int result = 0;
    bool has_meminfo = false;
    for (size_t i = 0; i < sample->parts.count && result == 0; i++) {
        result = give_part(log, listed, &sample->parts.items[i]);
        has_meminfo |= sample->parts.items[i].kind == FILE_MEMINFO;
    }
    for (enum top_figure figure = 0; figure < TOP_FIGURE_COUNT && result == 0; figure++)
        if (!has_meminfo && (sample->memory.present & BIT(figure)))
            result = listed_add_machine(listed, meminfo_keys[figure], sample->memory.kb[figure]);
    struct frame frame = {.start_ns = stream->next_ns,
                          .realtime_ns = log->clock.date_ns,
                          .watermark_ns = watermark_ns};
    if (result == 0)
        result = listed_commit(listed, log->import, frame, gone_from_kb(log));
    log->last_rows = sample->rows;
    return result < 0 ? result : read_ahead(log);
}

static void free_stream(struct import_stream *stream)
{
    struct sample_stream *log = (struct sample_stream *)stream;
    log_samples_done(&log->samples);
    listed_done(&log->own_listed);
    free(log);
}

static int check_first_sample(struct sample_stream *log)
{
    const struct log_samples *samples = &log->samples;
    const struct read_context *reading = log->import->reading;
    const char *name = samples->lines.file->name.data;
    if (samples->scanner.rows_are_threads)
        return failure_set(reading->failure, -EINVAL,
                           "%s is a log of top -H, which does not say which threads are one "
                           "process; run top without -H",
                           name);
    if (log->stream.next_ns == NEVER_NS)
        return failure_set(
            reading->failure, -EINVAL,
            "%s was taken for a log of ps, top or /proc's files, but has no whole sample", name);
    if (samples->sample.rows > 0 && !samples->has_rss)
        read_context_warn(reading,
                          "%s has no resident sizes, only those of address spaces; with busybox, "
                          "log 'ps -o pid,rss,vsz,args'",
                          name);
    bool is_timed = log_time_is_known(&samples->sample.time);
    // Under a single date, three tables are more likely three samples than three views of one.
    if (reading->options->interval_ns == 0 &&
        (log->is_lone ? samples->sample.repeats > 1 : !is_timed))
        return ask_for_interval(log);
    if (log->is_lone && !log->import->lone_listed &&
        !(log->import->lone_listed = calloc(1, sizeof *log->import->lone_listed)))
        return -ENOMEM;
    if (log->is_lone && !is_timed)
        return 0;
    return import_use_clock(log->import, is_timed ? CLOCK_OF_DATES : CLOCK_OF_UPTIME,
                            samples->lines.file->input->name);
}

// Whether its samples and the kills from `first` on can be put in one order.
static bool joins_kills(const struct sample_stream *log, size_t first)
{
    const struct kill_logs *logs = log->import->kill_logs;
    if (log->stream.next_ns == NEVER_NS || log->samples.scanner.rows_are_threads)
        return false;
    if (!log_time_is_known(&log->samples.sample.time))
        return log->is_lone && log->samples.sample.repeats <= 1;
    for (size_t i = first; i < logs->reports.count; i++)
        if (logs->reports.items[i].date_ns == 0)
            return false;
    return true;
}

static int search_for_kills(struct import *import, struct import_file *file)
{
    struct sample_scanner scanner = {0};
    has_line(import_file_head(file), is_row, &scanner);
    int result = import_file_allow_rewind(import, file);
    if (result == 0)
        result = kill_log_search(import, file, &scanner.columns);
    return result < 0 ? result : import_file_rewind(import, file);
}

int sample_stream_open(struct import *import, struct import_file **file, struct import_stream **out)
{
    size_t first_kill = import->kill_logs ? import->kill_logs->reports.count : 0;
    int result = search_for_kills(import, *file);
    if (result < 0)
        return result;
    struct sample_stream *log = calloc(1, sizeof *log);
    if (!log)
        return -ENOMEM;
    *out = &log->stream;
    log->stream = (struct import_stream){.play_sample = play_sample, .free = free_stream};
    log->import = log->samples.import = import;
    log->clock.changed_s = (*file)->date_s;
    log->samples.lines.file = *file;
    log->samples.has_kills = import->kill_logs->reports.count > first_kill;
    *file = NULL;
    result = read_ahead(log);
    log->is_lone = log->samples.has_ended && log->samples.copied.size == 0;
    if (result < 0 || !log->samples.has_kills || joins_kills(log, first_kill))
        return result < 0 ? result : check_first_sample(log);
    read_context_warn(
        import->reading,
        "%s: only its kills are read. To read its samples with them, both need dates, "
        "as from date and dmesg -T; or give the samples alone",
        log->samples.lines.file->name.data);
    log->stream.next_ns = NEVER_NS;
    log->is_lone = false;
    return 0;
}

void sample_stream_place(struct import_stream *stream, uint64_t *last_ns)
{
    struct sample_stream *log = (struct sample_stream *)stream;
    if (stream->play_sample != play_sample || !log->is_lone || log->clock.date_ns > 0)
        return;
    const struct import *import = log->import;
    uint64_t interval_ns = import->reading->options->interval_ns;
    uint64_t date_s = (uint64_t)MAX(log->clock.changed_s, 0);
    uint64_t date_ns = MIN(date_s, LATEST_NS / NS_PER_S) * NS_PER_S;
    if (*last_ns != NEVER_NS && interval_ns > 0)
        stream->next_ns = time_after(*last_ns, interval_ns);
    else if (import->clock == CLOCK_OF_UPTIME || date_ns == 0)
        stream->next_ns = *last_ns == NEVER_NS ? import->latest_known_ns : *last_ns;
    else
        stream->next_ns = *last_ns == NEVER_NS ? date_ns : MAX(*last_ns, date_ns);
    if (stream->next_ns == date_ns)
        log->clock.date_ns = date_ns;
    *last_ns = stream->next_ns;
}
