#include "export/csv.h"

#include "base/text.h"
#include "export/counter_rows.h"

#include <inttypes.h>
#include <stdlib.h>

#define HEADER "ts_ns,pid,name,counter,value,tid,cpu,source\n"

struct csv {
    struct output output;
    struct buffer line;
    struct buffer text;
    bool has_header;
    uint64_t trace_level;
};

struct csv *csv_new(struct output output)
{
    struct csv *csv = calloc(1, sizeof *csv);
    if (csv)
        csv->output = output;
    return csv;
}

void csv_free(struct csv *csv)
{
    if (!csv)
        return;
    buffer_done(&csv->line);
    buffer_done(&csv->text);
    free(csv);
}

// A spreadsheet would run such a cell, even in quotes.
static bool looks_like_formula(struct slice text)
{
    size_t at = 0;
    while (at < text.size && text.data[at] == ' ')
        at++;
    return at < text.size && strchr("=+-@", text.data[at]);
}

static int put_text(struct csv *csv, struct slice bytes)
{
    csv->text.size = 0;
    int result = text_append_printable(&csv->text, bytes);
    if (result < 0 ||
        (result = buffer_reserve(&csv->line, 2 * csv->text.size + sizeof "\"'\",")) < 0)
        return result;
    struct slice text = buffer_slice(&csv->text);
    bool quoted = false;
    for (size_t i = 0; i < text.size; i++)
        quoted |= strchr("\",; ", text.data[i]) != NULL;

    char *out = csv->line.data + csv->line.size;
    if (quoted)
        *out++ = '"';
    if (looks_like_formula(text))
        *out++ = '\'';
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"')
            *out++ = '"';
        *out++ = text.data[i];
    }
    if (quoted)
        *out++ = '"';
    *out++ = ',';
    csv->line.size = (size_t)(out - csv->line.data);
    return 0;
}

static int put_id(struct csv *csv, int32_t id)
{
    return id == NO_ID ? buffer_append(&csv->line, SLICE(","))
                       : buffer_printf(&csv->line, "%" PRId32 ",", id);
}

static int write_row(void *context, const struct counter_row *row)
{
    struct csv *csv = context;
    csv->line.size = 0;
    if (buffer_printf(&csv->line, "%" PRIu64 ",", row->ts_ns) < 0 || put_id(csv, row->pid) < 0 ||
        put_text(csv, row->name) < 0 || put_text(csv, slice_of(row->counter)) < 0 ||
        (row->is_unset ? put_id(csv, NO_ID)
                       : buffer_printf(&csv->line, "%" PRId64 ",", row->value)) < 0 ||
        put_id(csv, row->tid) < 0 || put_id(csv, row->cpu) < 0 ||
        buffer_append(&csv->line, slice_of(row->source)) < 0 ||
        buffer_append(&csv->line, SLICE("\n")) < 0)
        return -ENOMEM;
    return output_write(csv->output, buffer_slice(&csv->line));
}

static int take_manifest(void *context, const struct manifest *manifest)
{
    struct csv *csv = context;
    csv->trace_level = manifest->trace_level;
    if (csv->has_header)
        return 0;
    csv->has_header = true;
    return output_write(csv->output, SLICE(HEADER));
}

static struct row_writer writer_of(struct csv *csv)
{
    return (struct row_writer){write_row, csv, csv->trace_level};
}

static int take_gap(void *context, const struct gap *gap)
{
    struct csv *csv = context;
    struct counter_row row = {.ts_ns = gap->from_ns,
                              .pid = NO_ID,
                              .tid = NO_ID,
                              .cpu = NO_ID,
                              .name = slice_of(gap_cause_names[gap->cause]),
                              .counter = "gap",
                              .value = (int64_t)(gap->to_ns - gap->from_ns),
                              .is_unset = gap->to_ns < gap->from_ns,
                              .source = "recorder"};
    return csv->trace_level >= 1 ? write_row(csv, &row) : 0;
}

static int take_sample(void *context, const struct frame_changes *sample)
{
    struct row_writer writer = writer_of(context);
    int result = rows_of_other_subjects(writer, sample);
    for (size_t i = 0; i < sample->changed_count && result == 0; i++)
        result = rows_of_process(writer, sample->frame, sample->changed[i]);
    return result;
}

static int take_derived(void *context, const struct derived_counter *derived)
{
    return row_of_derived(writer_of(context), derived);
}

struct sink csv_sink(struct csv *csv)
{
    return (struct sink){.manifest = take_manifest,
                         .gap = take_gap,
                         .sample = take_sample,
                         .derived = take_derived,
                         .context = csv};
}
