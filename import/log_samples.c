#include "import/log_samples.h"

#include "base/input_limits.h"
#include "import/listed.h"
#include "parsers/logs/pasted.h"
#include "parsers/logs/scan.h"

#include <stdlib.h>

#define SLOW_PRINTING_S 1 // between the times before two lines of one sample

static const enum file_kind copied_kinds[] = {
    [COPIED_STATUS] = FILE_STATUS,
    [COPIED_MEMINFO] = FILE_MEMINFO,
    [COPIED_SMAPS] = FILE_SMAPS,
    [COPIED_ROLLUP] = FILE_SMAPS_ROLLUP,
};

void log_samples_done(struct log_samples *samples)
{
    line_reader_done(&samples->lines);
    buffer_done(&samples->clean);
    buffer_done(&samples->copied);
    idmap_clear(&samples->seen, NULL);
    free(samples->sample.parts.items);
    buffer_done(&samples->sample.bytes);
}

static bool has_content(const struct log_samples *samples)
{
    const struct log_sample *sample = &samples->sample;
    return sample->parts.count > 0 || sample->tables > 0 || sample->memory.present != 0 ||
           samples->copied.size > 0;
}

// Only a time ends a sample that began with one: two tables under one date are one sample.
static bool repeat_ends_sample(struct log_samples *samples)
{
    if (!samples->has_time_line && !samples->times_follow)
        return true;
    samples->sample.repeats++;
    return samples->import->reading->options->interval_ns > 0;
}

static bool has_part(const struct log_samples *samples, enum file_kind kind, int32_t pid)
{
    const uint64_t *kinds = idmap_find(&samples->seen, (uint64_t)pid);
    return kinds && (*kinds & BIT(kind));
}

// Its bytes are those from `part.offset` on.
static int add_part(struct log_samples *samples, struct sample_part part)
{
    struct log_sample *sample = &samples->sample;
    uint64_t *kinds = idmap_obtain(&samples->seen, (uint64_t)part.pid, sizeof *kinds);
    if (!kinds)
        return -ENOMEM;
    *kinds |= BIT(part.kind);
    part.size = sample->bytes.size - part.offset;
    return LIST_PUSH(&sample->parts, part);
}

// A file without a pid is of the process before it, if that lacks such a file.
static int32_t owner_of_copy(const struct log_samples *samples)
{
    const struct log_sample *sample = &samples->sample;
    if (samples->copy.kind == FILE_MEMINFO || samples->copy.pid > 0)
        return samples->copy.kind == FILE_MEMINFO ? 0 : samples->copy.pid;
    for (size_t i = sample->parts.count; i > 0 && i + 2 >= sample->parts.count; i--) {
        const struct sample_part *part = &sample->parts.items[i - 1];
        if (part->pid > 0 && part->kind != FILE_PROCESS_FIGURES)
            return part->pid;
    }
    return UNKNOWN_PID;
}

// Gives 1, and leaves the file open, if it belongs to the next sample.
static int close_copy(struct log_samples *samples)
{
    // The first lines of a status tell nothing.
    if (!samples->copy_has_size && samples->copy.pid == 0)
        samples->copied.size = 0;
    if (samples->copied.size == 0)
        return 0;
    struct sample_part part = samples->copy;
    part.pid = owner_of_copy(samples);
    part.offset = samples->sample.bytes.size;
    bool is_repeat = has_part(samples, part.kind, part.pid);
    if (is_repeat && repeat_ends_sample(samples))
        return 1;
    int result =
        is_repeat ? 0 : buffer_append(&samples->sample.bytes, buffer_slice(&samples->copied));
    samples->copied.size = 0;
    return result < 0 || is_repeat ? result : add_part(samples, part);
}

// As the kernel wrote it, although the log may have lost its tabs.
static int take_copied(struct log_samples *samples, const struct sample_line *line)
{
    if (line->begins_file)
        samples->copy = (struct sample_part){.kind = copied_kinds[line->file]};
    if (line->pid > 0)
        samples->copy.pid = line->pid;
    if (line->file == COPIED_STATUS && slice_equals(line->key, SLICE("Name")))
        samples->copy.name_hash = listed_name_hash(line->text);
    samples->copy_has_size &= !line->begins_file;
    samples->copy_has_size |= slice_ends_with(line->text, SLICE(" kB"));
    samples->has_rss = true;
    int result = buffer_append(&samples->copied, line->key);
    if (result == 0 && line->key.size > 0)
        result = buffer_append(&samples->copied, SLICE(":\t"));
    if (result == 0)
        result = buffer_append(&samples->copied, line->text);
    return result < 0 ? result : buffer_append(&samples->copied, SLICE("\n"));
}

static int take_row(struct log_samples *samples, const struct process_row *row)
{
    struct log_sample *sample = &samples->sample;
    if (has_part(samples, FILE_PROCESS_FIGURES, row->pid))
        return !samples->scanner.columns.has_threads && sample->tables < 2 &&
               repeat_ends_sample(samples);
    struct sample_part part = {
        .kind = FILE_PROCESS_FIGURES,
        .pid = row->pid,
        .offset = sample->bytes.size,
        .name_hash = listed_name_hash(row->name),
        .rss_kb = row->values[ROW_RSS],
    };
    sample->rows++;
    samples->has_rss |= (row->present & (BIT(ROW_RSS) | BIT(ROW_ANON) | BIT(ROW_PSS))) != 0;
    int result = listed_print_row(&sample->bytes, row);
    return result < 0 ? result : add_part(samples, part);
}

static int take_memory(struct log_samples *samples, const struct top_memory *memory)
{
    struct top_memory *known = &samples->sample.memory;
    if (!memory->is_swap && (known->present || samples->sample.tables > 0) &&
        repeat_ends_sample(samples))
        return 1;
    for (enum top_figure figure = 0; figure < TOP_FIGURE_COUNT; figure++)
        if (memory->present & BIT(figure))
            known->kb[figure] = memory->kb[figure];
    known->present |= memory->present;
    return 0;
}

static int take_time(struct log_samples *samples, const struct sample_line *line)
{
    struct log_time *time = &samples->sample.time;
    bool is_timed = log_time_is_known(time);
    if (line->kind == SAMPLE_LINE_TOP_CLOCK) {
        // After a date, it only says the same.
        if (samples->sample.tables > 0 || samples->sample.memory.present ||
            (is_timed && !samples->has_time_line && has_content(samples)))
            return 1;
        if (!is_timed || (!samples->has_time_line && !has_content(samples)))
            *time = line->time;
        return 0;
    }
    if (!has_content(samples)) {
        *time = line->time;
        samples->has_time_line = true;
        return 0;
    }
    samples->times_follow |= !is_timed && !samples->has_sample;
    if (samples->times_follow && !is_timed) {
        *time = line->time;
        samples->has_line = false;
    }
    return 1;
}

// A time before a row or a copied line.
static bool own_time_ends_sample(struct log_samples *samples, const struct log_time *time)
{
    struct log_sample *sample = &samples->sample;
    if (!log_time_is_known(time))
        return false;
    if (sample->parts.count == 0 && !samples->has_time_line &&
        (samples->copied.size == 0 || !log_time_is_known(&sample->time)))
        sample->time = *time;
    bool is_exact = samples->scanner.columns.tool == TOOL_PIDSTAT;
    return sample->parts.count > 0 && !samples->has_time_line &&
           log_times_are_apart(&sample->time, time, is_exact ? 0 : SLOW_PRINTING_S);
}

// Gives 1 if the sample ends before the line.
static int take_line(struct log_samples *samples, const struct sample_line *line)
{
    struct log_sample *sample = &samples->sample;
    bool is_inside_file = line->kind == SAMPLE_LINE_COPIED && !line->begins_file;
    int result = is_inside_file ? 0 : close_copy(samples);
    if (result != 0)
        return result;
    switch (line->kind) {
    case SAMPLE_LINE_TIME:
    case SAMPLE_LINE_TOP_CLOCK:
        return take_time(samples, line);
    case SAMPLE_LINE_DAY:
        samples->day = line->time;
        return 0;
    case SAMPLE_LINE_TOP_MEMORY:
        return take_memory(samples, &line->memory);
    case SAMPLE_LINE_TOP_TASKS:
        if (sample->tables > 0 && repeat_ends_sample(samples))
            return 1;
        sample->task_count = line->task_count;
        return 0;
    case SAMPLE_LINE_HEADER:
        // pidstat's rows have their times, and it repeats its header by the screenful.
        if (samples->scanner.columns.tool == TOOL_PIDSTAT)
            return 0;
        if (sample->tables > 0 && repeat_ends_sample(samples))
            return 1;
        sample->tables++;
        return 0;
    case SAMPLE_LINE_ROW:
        return own_time_ends_sample(samples, &line->time) ? 1 : take_row(samples, &line->row);
    default:
        // Whether a file repeats is known only at its end, so one with a time cannot wait for that.
        if (line->begins_file && log_time_is_known(&line->time) && !samples->has_time_line &&
            (own_time_ends_sample(samples, &line->time) ||
             has_part(samples, copied_kinds[line->file],
                      line->file == COPIED_MEMINFO ? 0 : UNKNOWN_PID) ||
             (sample->parts.count > 0 && log_times_are_apart(&sample->time, &line->time, 0) &&
              sample->parts.items->kind == copied_kinds[line->file])))
            return 1;
        return take_copied(samples, line);
    }
}

// A short line of syslog or dmesg -T could pass for a date with a label.
static bool is_kernels_line(struct cursor text)
{
    struct slice line = scan_trimmed(text);
    return scan_has(text, SLICE(" kernel:")) ||
           (slice_starts_with(line, SLICE("[")) && !slice_ends_with(line, SLICE("]")));
}

// pidstat has rows of other kinds between those that matter.
static void count_bad_rows(struct log_samples *samples, struct cursor text)
{
    enum sample_line_kind kind = samples->line.kind;
    if (kind == SAMPLE_LINE_OTHER) {
        samples->unread_lines += !cursor_only_space(&text);
        return;
    }
    if (kind == SAMPLE_LINE_ROW && samples->is_in_table)
        samples->bad_rows += samples->unread_lines;
    samples->unread_lines = 0;
    samples->is_in_table = (kind == SAMPLE_LINE_ROW || kind == SAMPLE_LINE_HEADER) &&
                           samples->scanner.columns.count > 0 &&
                           samples->scanner.columns.tool != TOOL_PIDSTAT;
}

// Without its newline, a line may have lost digits, unless it ends in a unit or in text.
static bool may_be_cut(const struct log_samples *samples, struct cursor text)
{
    const struct table_columns *columns = &samples->scanner.columns;
    if (samples->line.kind == SAMPLE_LINE_ROW)
        return columns->count > 0 && columns->at[columns->count - 1].kind == COLUMN_SIZE;
    return !slice_ends_with(scan_trimmed(text), SLICE(" kB")) && !samples->times_follow;
}

// Gives 1 with the next line that matters, or 0 at the end.
static int read_line(struct log_samples *samples)
{
    for (struct cursor text; !samples->has_ended;) {
        if (!cursor_line(&samples->block, &text)) {
            struct slice lines = {0};
            int result = line_reader_next(&samples->lines, &lines);
            samples->damage = import_file_explain(samples->import, samples->lines.file, result);
            samples->has_ended = result < 0 || lines.size == 0;
            samples->block = cursor_text(lines, 0);
            continue;
        }
        struct slice raw = {cursor_rest(&text).data, MIN(cursor_left(&text), LIMIT_LOG_LINE_BYTES)};
        int result = buffer_reserve(&samples->clean, raw.size + 1);
        if (result < 0)
            return result;
        text = cursor_of(
            (struct slice){samples->clean.data, terminal_line_clean(raw, samples->clean.data)});
        sample_line_parse(&samples->scanner, text, &samples->line);
        if (samples->has_kills && samples->line.kind == SAMPLE_LINE_TIME && is_kernels_line(text))
            samples->line.kind = SAMPLE_LINE_OTHER;
        count_bad_rows(samples, text);
        bool is_last = samples->lines.last_is_cut;
        samples->sample.is_cut |= is_last && samples->has_sample;
        if (samples->line.kind != SAMPLE_LINE_OTHER && (!is_last || !may_be_cut(samples, text)))
            return 1;
    }
    samples->sample.is_cut |= samples->damage < 0;
    if (samples->bad_rows > 0)
        read_context_warn(samples->import->reading,
                          "%s: %zu of its rows do not fit their header, and are left out",
                          samples->lines.file->name.data, samples->bad_rows);
    samples->bad_rows = 0;
    return 0;
}

int log_samples_next(struct log_samples *samples)
{
    struct log_sample *sample = &samples->sample;
    *sample = (struct log_sample){.parts = sample->parts, .bytes = sample->bytes};
    sample->parts.count = sample->bytes.size = 0;
    samples->has_time_line = false;
    idmap_clear(&samples->seen, NULL);
    int result = 0;
    while (result == 0) {
        if (!samples->has_line && (result = read_line(samples)) <= 0) {
            sample->is_cut |= samples->copied.size > 0; // other files may have been to come
            result = result < 0 ? result : close_copy(samples);
            break;
        }
        samples->has_line = true;
        result = take_line(samples, &samples->line);
        samples->has_line &= result != 0;
        if (sample->bytes.size + samples->copied.size > LIMIT_LOG_SAMPLE_BYTES)
            result = failure_set(samples->import->reading->failure, -EFBIG,
                                 "%s: one sample is larger than the limit of %llu bytes",
                                 samples->lines.file->name.data, LIMIT_LOG_SAMPLE_BYTES);
    }
    if (result < 0 || !has_content(samples))
        return MIN(result, 0);
    samples->has_sample = true;
    return 1;
}
