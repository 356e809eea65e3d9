#include "parsers/ftrace/trace_dat.h"

#include "base/input_limits.h"

#define SECTION_IS_COMPRESSED 1

/*@ requires sound(*c);
    assigns c->at, *text;
    ensures stepped(\old(*c), *c, \result); */
static bool take_string(struct cursor *c, struct slice *text)
{
    struct cursor before;
    if (!cursor_until(c, '\0', &before))
        return false;
    *text = cursor_rest(&before);
    return true;
}

// A size of `width` bytes, and as many bytes.
/*@ requires sound(*c);
    assigns c->at, *bytes;
    ensures sound(*c);
    ensures \result ==> sound(*bytes); */
static bool take_sized(struct cursor *c, size_t width, bool big_endian, struct cursor *bytes)
{
    uint64_t size;
    return cursor_read_unsigned(c, width, big_endian, &size) && size <= cursor_left(c) &&
           cursor_take(c, (size_t)size, bytes);
}

int trace_dat_head_parse(struct cursor *c, struct trace_dat *out, struct parse_error *error)
{
    struct trace_dat dat = {0};
    if (!cursor_literal(c, SLICE(TRACE_DAT_MAGIC)) || !cursor_unsigned(c, UINT16_MAX, &dat.version))
        return cursor_fail(c, "version", error);
    if (dat.version == 6 || dat.version == 7) {
        uint64_t order;
        if (!cursor_char(c, '\0') || !cursor_read_unsigned(c, 1, false, &order) || order > 1)
            return cursor_fail(c, "byte order", error);
        dat.big_endian = order == 1;
        // The size of long is that of user space, and so says nothing about the pages.
        if (!cursor_skip(c, 1) || !cursor_read_unsigned(c, 4, dat.big_endian, &dat.page_bytes))
            return cursor_fail(c, "page size", error);
    }
    struct slice release;
    if (dat.version == 7 && !(take_string(c, &dat.compression) && take_string(c, &release) &&
                              cursor_read_unsigned(c, 8, dat.big_endian, &dat.options_offset)))
        return cursor_fail(c, "compression", error);
    *out = dat;
    return 0;
}

/*@ requires \valid(part) && sound(*c);
    assigns *part, c->at, *out, *error;
    ensures sound(*c);
    ensures \result > 0 ==> readable(out->bytes); */
static int next_format(struct trace_dat_part *part, struct cursor *c, struct trace_dat_file *out,
                       struct parse_error *error)
{
    bool has_groups = part->id == TRACE_DAT_EVENT_FORMATS;
    if (!part->has_begun) {
        part->has_begun = true;
        part->group = SLICE("ftrace");
        if (!cursor_read_unsigned(c, 4, part->big_endian,
                                  has_groups ? &part->groups_left : &part->formats_left))
            return cursor_fail(c, "count of formats", error);
    }
    /*@ loop invariant sound(*c);
        loop assigns c->at, *part;
        loop variant c->end - c->at; */
    for (; part->formats_left == 0; part->groups_left--) {
        if (part->groups_left == 0)
            return 0;
        if (!take_string(c, &part->group) ||
            !cursor_read_unsigned(c, 4, part->big_endian, &part->formats_left))
            return cursor_fail(c, "group of events", error);
    }
    struct cursor bytes;
    if (!take_sized(c, 8, part->big_endian, &bytes))
        return cursor_fail(c, "format", error);
    part->formats_left--;
    *out = (struct trace_dat_file){true, part->group, cursor_rest(&bytes)};
    return 1;
}

/*@ requires sound(*c);
    assigns c->at, *header_page;
    ensures sound(*c);
    ensures \result ==> sound(*header_page); */
static bool take_headers(struct cursor *c, bool big_endian, struct cursor *header_page)
{
    struct cursor header_event;
    return cursor_literal(c, SLICE("header_page\0")) && take_sized(c, 8, big_endian, header_page) &&
           cursor_literal(c, SLICE("header_event\0")) &&
           take_sized(c, 8, big_endian, &header_event);
}

int trace_dat_part_next(struct trace_dat_part *part, struct cursor *c, struct trace_dat_file *out,
                        struct parse_error *error)
{
    if (part->id == TRACE_DAT_FTRACE_FORMATS || part->id == TRACE_DAT_EVENT_FORMATS)
        return next_format(part, c, out, error);
    if (part->has_begun)
        return 0;
    part->has_begun = true;

    struct slice name = part->id == TRACE_DAT_HEADERS          ? SLICE("events/header_page")
                        : part->id == TRACE_DAT_KALLSYMS       ? SLICE("kallsyms")
                        : part->id == TRACE_DAT_PRINTK_FORMATS ? SLICE("printk_formats")
                                                               : SLICE("saved_cmdlines");
    size_t width = part->id == TRACE_DAT_SAVED_CMDLINES ? 8 : 4;
    struct cursor bytes;
    if (part->id == TRACE_DAT_HEADERS ? !take_headers(c, part->big_endian, &bytes)
                                      : !take_sized(c, width, part->big_endian, &bytes))
        return cursor_fail(c, name.data, error);
    *out = (struct trace_dat_file){false, name, cursor_rest(&bytes)};
    return 1;
}

bool trace_dat_option_next(const struct trace_dat *dat, struct cursor *c,
                           struct trace_dat_option *out)
{
    struct trace_dat_option option = {0};
    if (!cursor_read_unsigned(c, 2, dat->big_endian, &option.id))
        return false;
    bool has_data = dat->version == 7 || option.id != TRACE_DAT_DONE;
    if (has_data && !take_sized(c, 4, dat->big_endian, &option.data))
        return false;
    *out = option;
    return true;
}

bool trace_dat_buffer_parse(const struct trace_dat *dat, struct cursor *c,
                            struct trace_dat_buffer *out)
{
    struct trace_dat_buffer buffer = {0};
    struct slice clock;
    if (!cursor_read_unsigned(c, 8, dat->big_endian, &buffer.offset) ||
        !take_string(c, &buffer.name))
        return false;
    if (dat->version == 7 && !(take_string(c, &clock) &&
                               cursor_read_unsigned(c, 4, dat->big_endian, &buffer.page_bytes) &&
                               cursor_read_unsigned(c, 4, dat->big_endian, &buffer.cpu_count)))
        return false;
    *out = buffer;
    return true;
}

bool trace_dat_cpu_next(const struct trace_dat *dat, struct cursor *c, struct trace_dat_cpu *out)
{
    struct trace_dat_cpu cpu = *out;
    if ((dat->version == 7 && !cursor_read_unsigned(c, 4, dat->big_endian, &cpu.cpu)) ||
        !cursor_read_unsigned(c, 8, dat->big_endian, &cpu.offset) ||
        !cursor_read_unsigned(c, 8, dat->big_endian, &cpu.size))
        return false;
    *out = cpu;
    return true;
}

bool trace_dat_stats_cpu(struct cursor stats, uint64_t *cpu)
{
    return cursor_literal(&stats, SLICE("CPU: ")) && cursor_unsigned(&stats, LIMIT_CPUS - 1, cpu);
}

bool trace_dat_section_parse(const struct trace_dat *dat, struct cursor *c,
                             struct trace_dat_section *out)
{
    uint64_t flags;
    uint64_t size;
    // Its id and its description are passed over: the option that leads here says what it is.
    if (!cursor_skip(c, 2) || !cursor_read_unsigned(c, 2, dat->big_endian, &flags) ||
        !cursor_skip(c, 4) || !cursor_read_unsigned(c, 8, dat->big_endian, &size))
        return false;
    *out = (struct trace_dat_section){flags & SECTION_IS_COMPRESSED, size};
    return true;
}

bool trace_dat_chunk_parse(const struct trace_dat *dat, struct cursor *c,
                           struct trace_dat_chunk *out)
{
    struct trace_dat_chunk chunk;
    if (!cursor_read_unsigned(c, 4, dat->big_endian, &chunk.packed_bytes) ||
        !cursor_read_unsigned(c, 4, dat->big_endian, &chunk.plain_bytes))
        return false;
    *out = chunk;
    return true;
}
