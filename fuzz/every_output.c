#include "fuzz/every_output.h"

#include "export/atrace_json.h"
#include "export/csv.h"
#include "export/json_lines.h"
#include "fuzz/harness.h"
#include "fuzz/json_syntax.h"
#include "proto/perfetto.h"
#include "report/html/page.h"
#include "report/journal/keeper.h"
#include "report/render.h"
#include "snapshot/format/fields.h"
#include "trace.pb-c.h"

#include <utf8proc.h>

#define MAX_SINKS 7

static const char *const budgets[] = {
    "*:rss<=1M",  "a*:pss<=1M",     "*:swap<=0",  "*:fds<=1",     "*:threads<=1", "*:cpu<=1s",
    "*:cpu<=50%", "*:growth<=1k/s", "*:kills<=0", "a*:total<=1M", "*:memory<=1M",
};

// Apart, since it is large and most runs need only the trace.
struct other_sinks {
    struct sink list[MAX_SINKS];
    struct json_lines lines;
    struct csv *csv;
    struct atrace_json *atrace_json;
    struct history history;
    struct journal journal;
    struct journal_keeper keeper;
    struct check check;
};

struct outputs {
    struct engine *engine;
    struct failure failure;
    struct buffer products[PRODUCT_COUNT];
    struct perfetto *perfetto;
    struct other_sinks *others; // NULL for none
};

// Defines a sink call that passes its argument to every sink that wants it.
#define BROADCAST(call, type)                                                                      \
    static int broadcast_##call(void *context, const struct type *argument)                        \
    {                                                                                              \
        const struct other_sinks *others = context;                                                \
        for (const struct sink *to = others->list; to < others->list + MAX_SINKS; to++)            \
            REQUIRE(!to->call || to->call(to->context, argument) == 0);                            \
        return 0;                                                                                  \
    }

BROADCAST(manifest, manifest)
BROADCAST(gap, gap)
BROADCAST(sample, frame_changes)
BROADCAST(ftrace, ftrace_batch)
BROADCAST(derived, derived_counter)
BROADCAST(kill, kill)
BROADCAST(end, process_end)

static int broadcast_finish(void *context)
{
    const struct other_sinks *others = context;
    for (const struct sink *to = others->list; to < others->list + MAX_SINKS; to++)
        REQUIRE(!to->finish || to->finish(to->context) == 0);
    return 0;
}

static struct output output_of(struct outputs *outputs, enum product product)
{
    return output_to_buffer(&outputs->products[product]);
}

static struct sink open_every_sink(struct outputs *outputs, struct sink checker)
{
    struct other_sinks *others = outputs->others = calloc(1, sizeof *others);
    REQUIRE(others);
    others->lines.json = json_new(output_of(outputs, PRODUCT_JSON_LINES));
    others->csv = csv_new(output_of(outputs, PRODUCT_CSV));
    others->atrace_json = atrace_json_new(output_of(outputs, PRODUCT_ATRACE_JSON));
    REQUIRE(others->lines.json && others->csv && others->atrace_json);
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        struct budget budget;
        REQUIRE(budget_parse(budgets[i], &budget, &outputs->failure) == 0);
        REQUIRE(check_add(&others->check, &budget) == 0);
    }
    others->journal = JOURNAL_INIT(&outputs->failure);
    others->keeper =
        (struct journal_keeper){.history = &others->history, .journal = &others->journal};
    const struct sink sinks[MAX_SINKS] = {
        checker,
        perfetto_sink(outputs->perfetto),
        json_lines_sink(&others->lines),
        csv_sink(others->csv),
        atrace_json_sink(others->atrace_json),
        journal_keeper_sink(&others->keeper),
        check_sink(&others->check),
    };
    memcpy(others->list, sinks, sizeof sinks);
    return (struct sink){.manifest = broadcast_manifest,
                         .gap = broadcast_gap,
                         .sample = broadcast_sample,
                         .ftrace = broadcast_ftrace,
                         .derived = broadcast_derived,
                         .kill = broadcast_kill,
                         .end = broadcast_end,
                         .finish = broadcast_finish,
                         .context = others};
}

struct outputs *outputs_new(const struct sink *checker)
{
    struct outputs *outputs = calloc(1, sizeof *outputs);
    REQUIRE(outputs);
    outputs->perfetto = perfetto_new(output_of(outputs, PRODUCT_TRACE));
    REQUIRE(outputs->perfetto);
    outputs->engine =
        engine_new(checker ? open_every_sink(outputs, *checker) : perfetto_sink(outputs->perfetto),
                   &outputs->failure);
    REQUIRE(outputs->engine);
    return outputs;
}

static void other_sinks_free(struct other_sinks *others)
{
    if (!others)
        return;
    json_free(others->lines.json);
    csv_free(others->csv);
    atrace_json_free(others->atrace_json);
    journal_done(&others->journal);
    history_done(&others->history);
    check_done(&others->check);
    free(others);
}

void outputs_free(struct outputs *outputs)
{
    engine_free(outputs->engine);
    perfetto_free(outputs->perfetto);
    other_sinks_free(outputs->others);
    for (size_t i = 0; i < PRODUCT_COUNT; i++)
        buffer_done(&outputs->products[i]);
    free(outputs);
}

struct frame_consumer outputs_consumer(struct outputs *outputs)
{
    return engine_consumer(outputs->engine);
}

struct failure *outputs_failure(struct outputs *outputs)
{
    return &outputs->failure;
}

static void write_reports(struct outputs *outputs, bool damaged)
{
    struct other_sinks *others = outputs->others;
    struct output json = output_of(outputs, PRODUCT_REPORT_JSON);
    struct output text = output_of(outputs, PRODUCT_REPORT_TEXT);
    CLEANUP(summary_done) struct summary summary = {0};
    others->history.stats = *engine_stats(outputs->engine);
    others->history.is_damaged = others->check.history.is_damaged = damaged;
    REQUIRE(summary_build(&summary, &others->history) == 0);
    REQUIRE(summary_write_json(&summary, json) == 0);
    REQUIRE(summary_write_text(&summary, (struct text_format){0}, text) == 0);

    CLEANUP(comparison_done) struct comparison comparison = {0};
    REQUIRE(comparison_build(&comparison, &others->history, &others->history) == 0);
    REQUIRE(comparison_write_json(&comparison, json) == 0);
    REQUIRE(comparison_write_text(&comparison, (struct text_format){0}, text) == 0);

    check_finish(&others->check);
    REQUIRE(check_write_text(&others->check, (struct text_format){0}, text) == 0);
    REQUIRE(check_write_json(&others->check, json) == 0);
    REQUIRE(check_write_junit(&others->check, text) == 0);
    REQUIRE(page_write_data(&summary, &others->journal, output_of(outputs, PRODUCT_PAGE)) == 0);
}

void outputs_finish(struct outputs *outputs, int result)
{
    REQUIRE(result == 0 || result == -ENOMEM || outputs->failure.message[0]);
    if (engine_stats(outputs->engine)->frames == 0)
        return;
    REQUIRE(engine_finish(outputs->engine) == 0);
    if (outputs->others && history_is_usable(&outputs->others->history))
        write_reports(outputs, result < 0);
}

struct slice outputs_product(const struct outputs *outputs, enum product product)
{
    return buffer_slice(&outputs->products[product]);
}

static void check_json_lines(struct slice text)
{
    while (text.size > 0)
        require_json(fields_split(&text, '\n'));
}

// UTF-8 with no control but the newline, and nothing that overrides the direction of writing.
static void check_printable(struct slice text)
{
    for (size_t at = 0; at < text.size;) {
        utf8proc_int32_t character;
        utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text.data + at,
                                                 (utf8proc_ssize_t)(text.size - at), &character);
        REQUIRE(size > 0);
        REQUIRE(character == '\n' || utf8proc_category(character) != UTF8PROC_CATEGORY_CC);
        REQUIRE(character < 0x202a || character > 0x202e);
        at += (size_t)size;
    }
}

// Each line after the header is a row, and no spreadsheet takes its name for a formula.
static void check_csv(struct slice text)
{
    check_printable(text);
    fields_split(&text, '\n');
    while (text.size > 0) {
        struct slice row = fields_split(&text, '\n');
        uint64_t ts_ns;
        REQUIRE(fields_parse_number(fields_split(&row, ','), 10, &ts_ns));
        fields_split(&row, ',');
        size_t at = slice_starts_with(row, SLICE("\""));
        while (at < row.size && row.data[at] == ' ')
            at++;
        REQUIRE(at < row.size && !strchr("=+-@", row.data[at]));
    }
}

// A raw '<' in a name would end the data here before its JSON does.
static void check_page(struct slice page)
{
    if (page.size == 0)
        return;
    REQUIRE(!memchr(page.data, '<', page.size));
    require_json(page);
}

void outputs_check_syntax(const struct outputs *outputs)
{
    struct slice trace = outputs_product(outputs, PRODUCT_TRACE);
    Pb__Trace *decoded = pb__trace__unpack(NULL, trace.size, (const uint8_t *)trace.data);
    REQUIRE(decoded);
    pb__trace__free_unpacked(decoded, NULL);

    check_json_lines(outputs_product(outputs, PRODUCT_JSON_LINES));
    check_json_lines(outputs_product(outputs, PRODUCT_REPORT_JSON));
    if (engine_stats(outputs->engine)->frames > 0)
        require_json(outputs_product(outputs, PRODUCT_ATRACE_JSON));
    check_csv(outputs_product(outputs, PRODUCT_CSV));
    check_page(outputs_product(outputs, PRODUCT_PAGE));
    check_printable(outputs_product(outputs, PRODUCT_REPORT_TEXT));
}
