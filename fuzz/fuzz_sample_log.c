// Each line of a home-made log, after those before it; and the probes of the input formats.
#include "fuzz/harness.h"
#include "parsers/logs/pasted.h"
#include "parsers/logs/sample_line.h"
#include "parsers/logs/signatures.h"

static void check_row(const struct process_row *row, struct slice text)
{
    REQUIRE(row->pid > 0);
    REQUIRE(slice_is_inside(row->name, text) && slice_is_inside(row->command, text));
    for (enum row_figure figure = ROW_VIRT; figure < ROW_FIGURE_COUNT; figure++)
        REQUIRE(row->values[figure] >= 0 && row->values[figure] <= INT64_MAX / 1024);
    REQUIRE(!row->is_kthread || !(row->present & BIT(ROW_RSS)));
}

static void check_line(struct sample_scanner *scanner, struct slice raw)
{
    char *clean = exact_copy(raw);
    REQUIRE(pasted_line_clean(raw, clean) <= raw.size);
    REQUIRE(pasted_line_is_wrapped(raw) == pasted_line_is_wrapped(pasted_line_unquote(raw)));
    struct slice text = {clean, terminal_line_clean(raw, clean)};
    REQUIRE(text.size <= raw.size);

    enum copied_file open_file = scanner->file;
    struct sample_line line;
    sample_line_parse(scanner, cursor_of(text), &line);
    REQUIRE(scanner->columns.count <= TABLE_MAX_COLUMNS);
    REQUIRE(line.time.clock_ns < SECONDS_PER_DAY * NS_PER_S);
    if (line.kind == SAMPLE_LINE_ROW)
        check_row(&line.row, text);
    if (line.kind == SAMPLE_LINE_COPIED) {
        REQUIRE(line.file != COPIED_NONE && (line.begins_file || line.file == open_file));
        REQUIRE(slice_is_inside(line.key, text) && slice_is_inside(line.text, text));
    }
    free(clean);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = fuzz_input(data, size);
    struct sample_scanner scanner = {0};
    struct cursor lines = cursor_of(input);
    for (struct cursor line; cursor_line(&lines, &line);)
        check_line(&scanner, cursor_rest(&line));

    int signatures = is_atop_log(input) + is_sysstat_file(input) + is_perf_data(input) +
                     is_core_file(input) + is_heap_dump(input) + is_binary_journal(input) +
                     is_other_archive(input) + is_perfetto_trace(input);
    REQUIRE(signatures <= 1);
    REQUIRE(!has_only_carriage_returns(input) || looks_like_text(input));
    REQUIRE(!is_system_log(input) || looks_like_log(input) == looks_like_text(input));
    return 0;
}
