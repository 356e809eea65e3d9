// The pieces of trace-cmd's trace.dat, versions 6 and 7. The caller follows the offsets.
#pragma once

#include "parsers/cursor.h"

#define TRACE_DAT_MAGIC "\x17\x08\x44tracing"
#define TRACE_DAT_SECTION_HEADER_BYTES 16
#define TRACE_DAT_CHUNK_HEADER_BYTES 8

struct trace_dat {
    uint64_t version;
    bool big_endian;
    uint64_t page_bytes;
    // Version 7 only.
    struct slice compression; // none, zlib or zstd
    uint64_t options_offset;
};

// Of a version other than 6 and 7, only the number is read.
/*@ requires sound(*c);
    assigns c->at, *out, *error;
    ensures sound(*c); */
MUST_CHECK int trace_dat_head_parse(struct cursor *c, struct trace_dat *out,
                                    struct parse_error *error);

enum trace_dat_option_id {
    TRACE_DAT_DONE = 0,
    TRACE_DAT_CPU_STATS = 2,
    TRACE_DAT_BUFFER = 3,
    TRACE_DAT_CYCLES_TO_NS = 14,
    // The parts that describe the events. Version 6 has them in this order, after its head.
    TRACE_DAT_HEADERS = 16,
    TRACE_DAT_FTRACE_FORMATS,
    TRACE_DAT_EVENT_FORMATS,
    TRACE_DAT_KALLSYMS,
    TRACE_DAT_PRINTK_FORMATS,
    TRACE_DAT_SAVED_CMDLINES,
};

// A file of tracefs that a part holds. `name` is that of its group, for a format.
struct trace_dat_file {
    bool is_format;
    struct slice name;
    struct slice bytes;
};

struct trace_dat_part {
    enum trace_dat_option_id id;
    bool big_endian;
    bool has_begun;
    uint64_t groups_left;
    uint64_t formats_left;
    struct slice group;
};

// Gives 1 with a file, or 0 at the part's end. `part` starts with its first two members set.
/*@ requires \valid(part) && sound(*c);
    assigns *part, c->at, *out, *error;
    ensures sound(*c);
    ensures \result > 0 ==> readable(out->bytes); */
MUST_CHECK int trace_dat_part_next(struct trace_dat_part *part, struct cursor *c,
                                   struct trace_dat_file *out, struct parse_error *error);

struct trace_dat_option {
    uint64_t id;
    struct cursor data;
};

/*@ requires sound(*c);
    assigns c->at, *out;
    ensures sound(*c);
    ensures \result ==> sound(out->data); */
bool trace_dat_option_next(const struct trace_dat *dat, struct cursor *c,
                           struct trace_dat_option *out);

// A tracefs instance. Version 6 has only the offset and the name here.
struct trace_dat_buffer {
    uint64_t offset;
    struct slice name;
    uint64_t page_bytes;
    uint64_t cpu_count;
};

// Leaves `c` at the list of CPUs.
/*@ requires sound(*c);
    assigns c->at, *out;
    ensures sound(*c); */
bool trace_dat_buffer_parse(const struct trace_dat *dat, struct cursor *c,
                            struct trace_dat_buffer *out);

struct trace_dat_cpu {
    uint64_t cpu; // version 6 does not give it, and leaves it as it is
    uint64_t offset;
    uint64_t size;
};

/*@ requires sound(*c);
    assigns c->at, *out;
    ensures sound(*c); */
bool trace_dat_cpu_next(const struct trace_dat *dat, struct cursor *c, struct trace_dat_cpu *out);

// The number of a CPU's `stats`, from the line that trace-cmd puts before them.
/*@ requires sound(stats);
    assigns *cpu; */
bool trace_dat_stats_cpu(struct cursor stats, uint64_t *cpu);

struct trace_dat_section {
    bool is_compressed;
    uint64_t size;
};

/*@ requires sound(*c);
    assigns c->at, *out;
    ensures sound(*c); */
bool trace_dat_section_parse(const struct trace_dat *dat, struct cursor *c,
                             struct trace_dat_section *out);

// What stands before a compressed stream.
struct trace_dat_chunk {
    uint64_t packed_bytes;
    uint64_t plain_bytes;
};

/*@ requires sound(*c);
    assigns c->at, *out;
    ensures sound(*c); */
bool trace_dat_chunk_parse(const struct trace_dat *dat, struct cursor *c,
                           struct trace_dat_chunk *out);
