// The pieces of a trace.dat, each on the same bytes. fuzz_archive follows whole files.
#include "fuzz/harness.h"
#include "parsers/ftrace/trace_dat.h"

static void check_part(struct trace_dat_part part, struct cursor *c, struct slice input)
{
    struct trace_dat_file file;
    struct parse_error error = {0};
    for (size_t before = c->at;; before = c->at) {
        int status = trace_dat_part_next(&part, c, &file, &error);
        REQUIRE(status >= 0 || is_proper_error(status, error, input));
        if (status <= 0)
            return;
        REQUIRE(c->at > before && slice_is_inside(file.bytes, input));
    }
}

static void check_options(const struct trace_dat *dat, struct cursor c, struct slice input)
{
    for (struct trace_dat_option option; trace_dat_option_next(dat, &c, &option);) {
        REQUIRE(slice_is_inside(cursor_rest(&option.data), input));
        uint64_t number;
        REQUIRE(!trace_dat_stats_cpu(option.data, &number) || option.data.end > option.data.at);
        struct trace_dat_buffer buffer;
        if (!trace_dat_buffer_parse(dat, &option.data, &buffer))
            continue;
        REQUIRE(slice_is_inside(buffer.name, input));
        for (struct trace_dat_cpu cpu = {0}; trace_dat_cpu_next(dat, &option.data, &cpu);)
            REQUIRE(dat->version == 7 || cpu.cpu == 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = fuzz_input(data, size);
    struct cursor c = cursor_of(input);
    struct trace_dat dat;
    struct parse_error error = {0};
    mark_untouched(&dat, sizeof dat);
    int status = trace_dat_head_parse(&c, &dat, &error);
    if (status < 0) {
        REQUIRE(is_proper_error(status, error, input) && is_untouched(&dat, sizeof dat));
        return 0;
    }
    REQUIRE(slice_is_inside(dat.compression, input));

    struct cursor header = c;
    struct trace_dat_section section;
    struct trace_dat_chunk chunk;
    if (trace_dat_section_parse(&dat, &header, &section))
        REQUIRE(header.at - c.at == TRACE_DAT_SECTION_HEADER_BYTES);
    if (trace_dat_chunk_parse(&dat, &header, &chunk))
        REQUIRE(chunk.packed_bytes <= UINT32_MAX && chunk.plain_bytes <= UINT32_MAX);
    check_options(&dat, c, input);
    for (enum trace_dat_option_id id = TRACE_DAT_HEADERS; id <= TRACE_DAT_SAVED_CMDLINES; id++)
        check_part((struct trace_dat_part){.id = id, .big_endian = dat.big_endian}, &c, input);
    return 0;
}
