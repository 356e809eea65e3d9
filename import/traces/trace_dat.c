// trace-cmd's trace.dat. It is full of offsets, so it is first copied to the spool whole.
#include "parsers/ftrace/trace_dat.h"
#include "base/quantity.h"
#include "import/traces/unpacking.h"
#include "parsers/ftrace/format.h"

#include <inttypes.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define HEAD_BYTES (4 * KIB)
#define TAG_BYTES 10
#define CPU_ENTRY_BYTES 16 // in version 6

struct dat_reader {
    const struct unpacking *to;
    struct spooled file;
    struct trace_dat dat;
    uint64_t unclaimed_bytes; // offsets that loop or overlap run out of these
    uint64_t cpu_count;       // in version 6
    size_t buffers;
    bool has_stats_of_instance;
    bool is_cut;
};

bool trace_dat_probe(struct slice head)
{
    return slice_starts_with(head, SLICE(TRACE_DAT_MAGIC));
}

static int damaged(const struct dat_reader *reader, const char *part)
{
    return failure_set(reader->to->reading->failure, -EBADMSG, "%s is damaged: bad %s",
                       reader->to->name, part);
}

static int too_large(const struct dat_reader *reader)
{
    return failure_set(reader->to->reading->failure, -EFBIG,
                       "%s has a section that is larger than the limit of %s", reader->to->name,
                       quantity_format_size(LIMIT_TRACE_TABLES_BYTES).text);
}

// Replaces `bytes` with as many of those as the file has.
static int read_some(const struct dat_reader *reader, uint64_t offset, uint64_t size,
                     struct buffer *bytes)
{
    offset = MIN(offset, reader->file.size);
    struct spool_reader range = {reader->to->spool, reader->file.offset + offset,
                                 reader->file.size - offset};
    bytes->size = 0;
    return spool_reader_take(&range, (size_t)size, bytes);
}

static int claim(struct dat_reader *reader, uint64_t size)
{
    if (size > reader->unclaimed_bytes)
        return damaged(reader, "offsets, which overlap");
    reader->unclaimed_bytes -= size;
    return 0;
}

// Reads exactly so much, and moves `*offset` on.
static int take(struct dat_reader *reader, uint64_t *offset, uint64_t size, struct buffer *bytes,
                struct cursor *out)
{
    if (*offset > reader->file.size || size > reader->file.size - *offset)
        return ERROR_CUT;
    if (size > LIMIT_TRACE_TABLES_BYTES)
        return too_large(reader);
    int result = claim(reader, size);
    if (result == 0)
        result = read_some(reader, *offset, size, bytes);
    *offset += size;
    *out = cursor_of(buffer_slice(bytes));
    return result;
}

static int decompress(const struct dat_reader *reader, struct slice packed, struct buffer *plain)
{
    if (slice_equals(reader->dat.compression, SLICE("zstd"))) {
        size_t size = ZSTD_decompress(plain->data, plain->size, packed.data, packed.size);
        if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation)
            return -ENOMEM;
        return size == plain->size ? 0 : damaged(reader, "zstd data");
    }
    uLongf size = plain->size;
    int status = uncompress((Bytef *)plain->data, &size, (const Bytef *)packed.data, packed.size);
    if (status == Z_MEM_ERROR)
        return -ENOMEM;
    return status == Z_OK && size == plain->size ? 0 : damaged(reader, "zlib data");
}

static int take_chunk(struct dat_reader *reader, uint64_t *offset, struct buffer *plain)
{
    CLEANUP(buffer_done) struct buffer packed = {0};
    struct cursor c;
    struct trace_dat_chunk chunk;
    int result = take(reader, offset, TRACE_DAT_CHUNK_HEADER_BYTES, &packed, &c);
    if (result < 0 || !trace_dat_chunk_parse(&reader->dat, &c, &chunk))
        return result < 0 ? result : ERROR_CUT;
    if (chunk.plain_bytes > LIMIT_TRACE_TABLES_BYTES)
        return too_large(reader);
    plain->size = 0;
    result = take(reader, offset, chunk.packed_bytes, &packed, &c);
    if (result == 0)
        result = buffer_reserve(plain, (size_t)chunk.plain_bytes + 1);
    if (result < 0)
        return result;
    plain->size = (size_t)chunk.plain_bytes;
    return decompress(reader, cursor_rest(&c), plain);
}

static int take_section_header(struct dat_reader *reader, uint64_t *offset,
                               struct trace_dat_section *section)
{
    CLEANUP(buffer_done) struct buffer bytes = {0};
    struct cursor c;
    int result = take(reader, offset, TRACE_DAT_SECTION_HEADER_BYTES, &bytes, &c);
    if (result < 0)
        return result;
    return trace_dat_section_parse(&reader->dat, &c, section) ? 0 : ERROR_CUT;
}

static int read_section(struct dat_reader *reader, uint64_t offset, struct buffer *bytes)
{
    struct trace_dat_section section = {0};
    struct cursor c;
    int result = take_section_header(reader, &offset, &section);
    if (result < 0)
        return result;
    return section.is_compressed ? take_chunk(reader, &offset, bytes)
                                 : take(reader, &offset, section.size, bytes, &c);
}

static int add_file(const struct dat_reader *reader, const struct trace_dat_file *file)
{
    int name_size = (int)MIN(file->name.size, FILE_PATH_SIZE);
    if (!file->is_format)
        return slice_equals(file->name, SLICE("kallsyms"))
                   ? 0
                   : unpacking_add(reader->to, file->bytes, "%.*s", name_size, file->name.data);
    // One that does not parse is left out, and its events are then counted as unknown.
    struct event_format format;
    struct parse_error error;
    if (event_format_parse(file->bytes, &format, &error) < 0)
        return 0;
    return unpacking_add(reader->to, file->bytes, "events/%.*s/%.*s/format", name_size,
                         file->name.data, (int)MIN(format.name.size, FILE_PATH_SIZE),
                         format.name.data);
}

static int add_part(const struct dat_reader *reader, uint64_t id, struct cursor *c)
{
    struct trace_dat_part part = {.id = (enum trace_dat_option_id)id,
                                  .big_endian = reader->dat.big_endian};
    struct trace_dat_file file;
    struct parse_error error;
    int status;
    while ((status = trace_dat_part_next(&part, c, &file, &error)) > 0) {
        int result = add_file(reader, &file);
        if (result < 0)
            return result;
    }
    return status == 0 ? 0 : damaged(reader, error.field);
}

// The count is what holds: older versions state a size that is 4 bytes short.
static int append_chunks(struct dat_reader *reader, uint64_t offset)
{
    CLEANUP(buffer_done) struct buffer bytes = {0};
    struct cursor c;
    uint64_t count = 0;
    int result = take(reader, &offset, 4, &bytes, &c);
    if (result == 0)
        cursor_read_unsigned(&c, 4, reader->dat.big_endian, &count);
    for (; result == 0 && count > 0; count--) {
        result = take_chunk(reader, &offset, &bytes);
        if (result == 0)
            result = spool_append(reader->to->spool, buffer_slice(&bytes));
    }
    return result;
}

// Plain pages stay where they are in the spool.
static int point_at_pages(struct dat_reader *reader, struct trace_dat_cpu cpu)
{
    uint64_t offset = MIN(cpu.offset, reader->file.size);
    uint64_t size = MIN(cpu.size, reader->file.size - offset);
    if (size < cpu.size) {
        reader->is_cut = true;
        size -= size % MAX(reader->dat.page_bytes, 1);
    }
    int result = claim(reader, size);
    if (result < 0)
        return result;
    struct spool *spool = reader->to->spool;
    spool->files.items[spool->files.count - 1].offset = reader->file.offset + offset;
    spool->files.items[spool->files.count - 1].size = size;
    return 0;
}

static int add_pages(struct dat_reader *reader, struct cursor *list, uint64_t cpu_count,
                     bool is_compressed)
{
    int result = 0;
    reader->buffers++;
    for (uint64_t i = 0; i < cpu_count && result == 0; i++) {
        struct trace_dat_cpu cpu = {.cpu = i};
        if (!trace_dat_cpu_next(&reader->dat, list, &cpu))
            return damaged(reader, "list of CPUs");
        if (cpu.size == 0)
            continue;
        result =
            unpacking_add(reader->to, SLICE(""), "buffer-%zu/per_cpu/cpu%" PRIu64 "/trace_pipe_raw",
                          reader->buffers, cpu.cpu);
        if (result == 0)
            result =
                is_compressed ? append_chunks(reader, cpu.offset) : point_at_pages(reader, cpu);
    }
    return result;
}

// In version 6, where `c` is at a tag.
static int add_flyrecord(struct dat_reader *reader, struct cursor *c)
{
    if (cursor_literal(c, SLICE("flyrecord\0")))
        return add_pages(reader, c, reader->cpu_count, false);
    if (!cursor_literal(c, SLICE("latency  \0")))
        return damaged(reader, "start of the events");
    return failure_set(reader->to->reading->failure, -EINVAL,
                       "%s is the output of a latency tracer, which has no events; record with "
                       "'trace-cmd record -e EVENT'",
                       reader->to->name);
}

static int add_buffer(struct dat_reader *reader, struct cursor option)
{
    struct trace_dat_buffer buffer;
    if (!trace_dat_buffer_parse(&reader->dat, &option, &buffer))
        return damaged(reader, "instance");
    if (reader->dat.version == 6) {
        CLEANUP(buffer_done) struct buffer bytes = {0};
        struct cursor c;
        int result = take(reader, &buffer.offset, TAG_BYTES + reader->cpu_count * CPU_ENTRY_BYTES,
                          &bytes, &c);
        reader->is_cut |= result == ERROR_CUT;
        return result == 0 ? add_flyrecord(reader, &c) : result == ERROR_CUT ? 0 : result;
    }
    struct trace_dat_section section = {0};
    int result = take_section_header(reader, &buffer.offset, &section);
    return result < 0 ? result
                      : add_pages(reader, &option, buffer.cpu_count, section.is_compressed);
}

// Those of the top instance come first, and a line that names an instance before each other's.
static int add_stats(struct dat_reader *reader, struct cursor stats)
{
    uint64_t cpu;
    reader->has_stats_of_instance |= !trace_dat_stats_cpu(stats, &cpu);
    cursor_last_char(&stats, '\0');
    return reader->has_stats_of_instance ? 0
                                         : unpacking_add(reader->to, cursor_rest(&stats),
                                                         "per_cpu/cpu%" PRIu64 "/stats", cpu);
}

static int add_section(struct dat_reader *reader, struct trace_dat_option option)
{
    CLEANUP(buffer_done) struct buffer bytes = {0};
    uint64_t offset;
    if (!cursor_read_unsigned(&option.data, 8, reader->dat.big_endian, &offset))
        return damaged(reader, "offset of a section");
    int result = read_section(reader, offset, &bytes);
    struct cursor c = cursor_of(buffer_slice(&bytes));
    return result < 0 ? result : add_part(reader, option.id, &c);
}

static int follow_option(struct dat_reader *reader, struct trace_dat_option option)
{
    if (option.id == TRACE_DAT_BUFFER)
        return add_buffer(reader, option.data);
    if (option.id == TRACE_DAT_CPU_STATS)
        return add_stats(reader, option.data);
    if (option.id == TRACE_DAT_CYCLES_TO_NS)
        read_context_warn(reader->to->reading,
                          "%s counts time in CPU cycles, which are taken for nanoseconds; the text "
                          "of 'trace-cmd report' has the true times",
                          reader->to->name);
    bool is_section = reader->dat.version == 7 && option.id >= TRACE_DAT_HEADERS &&
                      option.id <= TRACE_DAT_SAVED_CMDLINES && option.id != TRACE_DAT_KALLSYMS;
    return is_section ? add_section(reader, option) : 0;
}

// Gives the last option, which in version 7 holds the offset of more.
static int follow_options(struct dat_reader *reader, struct cursor *c,
                          struct trace_dat_option *last)
{
    int result = 0;
    while (result == 0) {
        if (!trace_dat_option_next(&reader->dat, c, last))
            return damaged(reader, "options");
        if (last->id == TRACE_DAT_DONE)
            break;
        result = follow_option(reader, *last);
    }
    return result;
}

static int unpack_version_6(struct dat_reader *reader, size_t head_size)
{
    CLEANUP(buffer_done) struct buffer bytes = {0};
    int result = read_some(reader, head_size, LIMIT_TRACE_TABLES_BYTES, &bytes);
    struct cursor c = cursor_of(buffer_slice(&bytes));
    for (uint64_t id = TRACE_DAT_HEADERS; id <= TRACE_DAT_SAVED_CMDLINES && result == 0; id++)
        result = add_part(reader, id, &c);
    if (result == 0 && !cursor_read_unsigned(&c, 4, reader->dat.big_endian, &reader->cpu_count))
        result = damaged(reader, "count of CPUs");
    struct trace_dat_option last;
    if (result == 0 && cursor_literal(&c, SLICE("options  \0")))
        result = follow_options(reader, &c, &last);
    return result < 0 ? result : add_flyrecord(reader, &c);
}

static int unpack_version_7(struct dat_reader *reader)
{
    struct slice name = reader->dat.compression;
    if (!slice_equals(name, SLICE("none")) && !slice_equals(name, SLICE("zlib")) &&
        !slice_equals(name, SLICE("zstd")))
        return failure_set(reader->to->reading->failure, -EINVAL,
                           "%s is compressed with %.*s; use 'trace-cmd convert --compression none'",
                           reader->to->name, (int)name.size, name.data);
    // The offset is filled in last, so a recording that was interrupted lacks it.
    int result = reader->dat.options_offset ? 0 : ERROR_CUT;
    for (uint64_t offset = reader->dat.options_offset; offset != 0 && result == 0;) {
        CLEANUP(buffer_done) struct buffer bytes = {0};
        struct trace_dat_option last = {0};
        result = read_section(reader, offset, &bytes);
        struct cursor c = cursor_of(buffer_slice(&bytes));
        if (result == 0)
            result = follow_options(reader, &c, &last);
        if (result == 0 && !cursor_read_unsigned(&last.data, 8, reader->dat.big_endian, &offset))
            result = damaged(reader, "options");
    }
    return result;
}

static int copy_to_spool(struct dat_reader *reader)
{
    const struct unpacking *to = reader->to;
    CLEANUP(buffer_done) struct buffer block = {0};
    int result = unpacking_add(to, SLICE(""), "whole");
    if (result < 0)
        return result;
    while (result == 0 && (result = unpacking_read(to, &block)) > 0) {
        result = spool_append(to->spool, buffer_slice(&block));
        block.size = 0;
    }
    reader->file = to->spool->files.items[to->spool->files.count - 1];
    reader->unclaimed_bytes = reader->file.size;
    reader->is_cut = result == ERROR_CUT;
    spool_drop_last(to->spool); // its bytes stay
    return reader->is_cut ? 0 : result;
}

int trace_dat_unpack(const struct unpacking *to)
{
    struct dat_reader reader = {.to = to};
    CLEANUP(buffer_done) struct buffer head = {0};
    int result = copy_to_spool(&reader);
    if (result == 0)
        result = read_some(&reader, 0, HEAD_BYTES, &head);
    if (result < 0)
        return result;

    struct cursor c = cursor_of(buffer_slice(&head));
    struct parse_error error;
    if (trace_dat_head_parse(&c, &reader.dat, &error) < 0)
        return damaged(&reader, error.field);
    if (reader.dat.version != 6 && reader.dat.version != 7)
        return failure_set(to->reading->failure, -EINVAL,
                           "%s is a trace.dat of version %" PRIu64 ", and only 6 and 7 are read; "
                           "give the text of 'trace-cmd report' instead",
                           to->name, reader.dat.version);
    result = reader.dat.version == 6 ? unpack_version_6(&reader, c.at) : unpack_version_7(&reader);
    return result == 0 && reader.is_cut ? ERROR_CUT : result;
}
