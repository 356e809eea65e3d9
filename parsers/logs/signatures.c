#include "parsers/logs/signatures.h"

#include "parsers/logs/log_line.h"
#include "parsers/logs/scan.h"

#define PACKETS_TRIED 8
#define LINES_TRIED 200
#define PREFIX_BYTES 48
#define START_BYTES 256
#define ELF_CORE 4

#define STARTS(literal) slice_starts_with(head, SLICE(literal))

/*@ requires readable(head);
    assigns \nothing;
    ensures readable(\result); */
static struct slice start_of(struct slice head)
{
    return (struct slice){head.data, MIN(head.size, START_BYTES)};
}

/*@ requires sound(*c);
    assigns c->at, *value;
    ensures sound(*c); */
static bool scan_varint(struct cursor *c, uint64_t *value)
{
    *value = 0;
    uint64_t byte;
    /*@ loop invariant sound(*c);
        loop assigns shift, byte, c->at, *value;
        loop variant 35 - shift; */
    for (unsigned shift = 0; shift < 35 && cursor_read_unsigned(c, 1, false, &byte); shift += 7) {
        *value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

// A row of packets, each field 1 with its length. That tag is also a newline.
bool is_perfetto_trace(struct slice head)
{
    struct cursor rest = cursor_of(head);
    /*@ loop invariant sound(rest);
        loop assigns packets, rest.at;
        loop variant PACKETS_TRIED - packets; */
    for (int packets = 0; packets < PACKETS_TRIED; packets++) {
        uint64_t size;
        if (!cursor_char(&rest, '\n') || !scan_varint(&rest, &size))
            return false;
        if (size >= cursor_left(&rest))
            break;
        cursor_skip(&rest, (size_t)size);
    }
    return !looks_like_text(start_of(head));
}

bool is_atop_log(struct slice head)
{
    return STARTS("\xef\xbe\xed\xfe") || STARTS("\xfe\xed\xbe\xef");
}

bool is_sysstat_file(struct slice head)
{
    return STARTS("\x96\xd5") || STARTS("\xd5\x96\x21");
}

bool is_perf_data(struct slice head)
{
    return STARTS("PERFILE2") || STARTS("2ELIFREP") || STARTS("PERFFILE");
}

/*@ requires readable(head);
    assigns \nothing; */
static bool is_elf_core(struct slice head)
{
    struct cursor order = cursor_at(head, 5);
    struct cursor type = cursor_at(head, 16);
    uint64_t value;
    return STARTS("\177ELF") && cursor_read_unsigned(&type, 2, cursor_char(&order, 2), &value) &&
           value == ELF_CORE;
}

bool is_core_file(struct slice head)
{
    return STARTS("KDUMP   ") || STARTS("makedumpfile") || STARTS("MDMP\x93\xa7") ||
           is_elf_core(head);
}

// Java and Android, OpenJ9, and memray.
/*@ requires readable(head);
    assigns \nothing; */
static bool is_binary_heap_dump(struct slice head)
{
    return STARTS("JAVA PROFILE 1.0") || STARTS("\0\022portable heap dump") || STARTS("memray\0");
}

static const struct {
    char start[16];
    char soon_after[16]; // empty if the start is enough
} other_heap_dumps[] = {
    {"{", "\"node_fields\""},   // V8
    {"{\"snapshot\":", ""},     // V8
    {"go1.", " heap dump\n"},   // Go
    {"heap profile: ", ""},     // gperftools
    {"heap_v2/", ""},           // jemalloc
    {"desc: ", "\ncmd: "},      // massif
    {"{\"type\":\"ROOT\"", ""}, // Ruby
    {"{\"address\":\"0x", ""},  // Ruby
    {"v ", "\nX "},             // heaptrack
};

/*@ requires readable(head) && readable(start) && readable(soon_after);
    assigns \nothing; */
static bool has_marks(struct slice head, struct slice start, struct slice soon_after)
{
    return slice_starts_with(head, start) &&
           (soon_after.size == 0 || scan_has(cursor_of(start_of(head)), soon_after));
}

bool is_heap_dump(struct slice head)
{
    /*@ loop invariant i <= COUNT_OF(other_heap_dumps);
        loop assigns i;
        loop variant COUNT_OF(other_heap_dumps) - i; */
    for (size_t i = 0; i < COUNT_OF(other_heap_dumps); i++)
        if (has_marks(head, SLICE_IN(other_heap_dumps[i].start),
                      SLICE_IN(other_heap_dumps[i].soon_after)))
            return true;
    return is_binary_heap_dump(head);
}

bool is_binary_journal(struct slice head)
{
    return STARTS("LPKSHHRH");
}

bool is_other_archive(struct slice head)
{
    return STARTS("\x04\x22\x4d\x18") || STARTS("7z\xbc\xaf\x27\x1c") || STARTS("Rar!\x1a\x07") ||
           STARTS("\x89LZO");
}

bool has_only_carriage_returns(struct slice head)
{
    // An editor may have added a newline at the end.
    struct cursor text = cursor_of(head);
    struct cursor line;
    /*@ loop invariant sound(text);
        loop assigns text.end;
        loop variant text.end; */
    while (cursor_last_char(&text, '\n') || cursor_last_char(&text, '\r'))
        continue;
    return !scan_has(text, SLICE("\n")) && cursor_until(&text, '\r', &line) &&
           looks_like_text(head);
}

bool looks_like_text(struct slice head)
{
    size_t printable = 0;
    size_t control = 0;
    struct cursor c = cursor_of(head);
    /*@ loop invariant c.at <= c.end;
        loop assigns c.at, printable, control;
        loop variant c.end - c.at; */
    for (; !cursor_at_end(&c); c.at++) {
        int byte = cursor_peek(&c);
        if (byte >= ' ' || byte_is_space((char)byte) || byte == '\033')
            printable++;
        else
            control += byte != 0;
    }
    return control * 32 < printable;
}

bool is_bug_report(struct slice head)
{
    return scan_has(cursor_of(start_of(head)), SLICE("== dumpstate: "));
}

/*@ requires sound(text);
    assigns \nothing; */
static bool has_system_lines(struct cursor text)
{
    return scan_has(text, SLICE(" kernel: ")) || scan_has(text, SLICE("] Linux version ")) ||
           scan_has(text, SLICE("--------- beginning of "));
}

bool is_system_log(struct slice head)
{
    return is_bug_report(head) || (has_system_lines(cursor_of(head)) && looks_like_log(head));
}

// An empty journal, or the kernel's first line with more to follow.
/*@ requires sound(line) && sound(rest);
    assigns \nothing; */
static bool is_sure_sign_of_log(struct cursor line, struct cursor rest)
{
    return scan_words(&line, SLICE("-- No entries --")) ||
           (scan_words(&line, SLICE("Linux version ")) && !cursor_only_space(&rest));
}

/*@ requires sound(text);
    assigns \nothing; */
static bool is_timed(struct cursor text)
{
    struct log_line line = log_line_open(text);
    struct cursor message = line.text;
    size_t size = cursor_left(&message);
    log_line_read_prefix(&line, message.at + MIN(size, PREFIX_BYTES));
    return line.is_record || line.time.has_uptime || scan_words(&message, SLICE("[ +")) ||
           (line.time.has_clock && line.time.day > 0);
}

bool looks_like_log(struct slice head)
{
    struct cursor lines = cursor_text(head, 0);
    size_t count = 0;
    size_t timed = 0;
    /*@ loop invariant sound(lines);
        loop assigns lines.at, text, count, timed;
        loop variant LINES_TRIED - count; */
    for (struct cursor text; count < LINES_TRIED && cursor_filled_line(&lines, &text); count++) {
        if (is_sure_sign_of_log(text, lines))
            return true;
        timed += is_timed(text);
    }
    return (is_bug_report(head) || (timed > 0 && timed * 2 >= count)) && looks_like_text(head);
}
