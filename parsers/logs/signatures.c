#include "parsers/logs/signatures.h"

#include "parsers/logs/log_line.h"
#include "parsers/logs/scan.h"

#define PACKETS_TRIED 8
#define LINES_TRIED 200
#define PREFIX_BYTES 48
#define ELF_CORE 4

#define STARTS(literal) slice_starts_with(head, SLICE(literal))

static bool scan_varint(struct cursor *c, uint64_t *value)
{
    *value = 0;
    uint64_t byte;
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
    for (int packets = 0; packets < PACKETS_TRIED; packets++) {
        uint64_t size;
        if (!cursor_char(&rest, '\n') || !scan_varint(&rest, &size))
            return false;
        if (size >= cursor_left(&rest))
            break;
        cursor_skip(&rest, (size_t)size);
    }
    head.size = MIN(head.size, 256);
    return !looks_like_text(head);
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

bool is_core_file(struct slice head)
{
    struct cursor order = cursor_at(head, 5);
    struct cursor type = cursor_at(head, 16);
    uint64_t value;
    return STARTS("KDUMP   ") || STARTS("makedumpfile") || STARTS("MDMP\x93\xa7") ||
           (STARTS("\177ELF") && cursor_read_unsigned(&type, 2, cursor_char(&order, 2), &value) &&
            value == ELF_CORE);
}

// Java and Android, V8, Go, gperftools, jemalloc, massif, OpenJ9, memray, Ruby and heaptrack.
bool is_heap_dump(struct slice head)
{
    struct cursor start = cursor_of((struct slice){head.data, MIN(head.size, 256)});
    return STARTS("JAVA PROFILE 1.0") ||
           (STARTS("{") && scan_has(start, SLICE("\"node_fields\""))) || STARTS("{\"snapshot\":") ||
           (STARTS("go1.") && scan_has(start, SLICE(" heap dump\n"))) || STARTS("heap profile: ") ||
           STARTS("heap_v2/") || (STARTS("desc: ") && scan_has(start, SLICE("\ncmd: "))) ||
           STARTS("\0\022portable heap dump") || STARTS("memray\0") ||
           STARTS("{\"type\":\"ROOT\"") || STARTS("{\"address\":\"0x") ||
           (STARTS("v ") && scan_has(start, SLICE("\nX ")));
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
    while (cursor_last_char(&text, '\n') || cursor_last_char(&text, '\r'))
        continue;
    return !scan_has(text, SLICE("\n")) && cursor_until(&text, '\r', &line) &&
           looks_like_text(head);
}

bool looks_like_text(struct slice head)
{
    size_t printable = 0;
    size_t control = 0;
    for (struct cursor c = cursor_of(head); !cursor_at_end(&c); cursor_skip(&c, 1)) {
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
    return scan_has(cursor_of((struct slice){head.data, MIN(head.size, 256)}),
                    SLICE("== dumpstate: "));
}

bool is_system_log(struct slice head)
{
    struct cursor text = cursor_of(head);
    return is_bug_report(head) ||
           ((scan_has(text, SLICE(" kernel: ")) || scan_has(text, SLICE("] Linux version ")) ||
             scan_has(text, SLICE("--------- beginning of "))) &&
            looks_like_log(head));
}

bool looks_like_log(struct slice head)
{
    struct cursor lines = cursor_text(head, 0);
    size_t count = 0;
    size_t timed = 0;
    for (struct cursor text; count < LINES_TRIED && cursor_filled_line(&lines, &text); count++) {
        struct log_line line = log_line_open(text);
        if (scan_words(&text, SLICE("-- No entries --")) ||
            (scan_words(&text, SLICE("Linux version ")) && !cursor_only_space(&lines)))
            return true;
        log_line_read_prefix(&line, line.text.at + MIN(cursor_left(&line.text), PREFIX_BYTES));
        timed += line.is_record || line.time.has_uptime || scan_words(&line.text, SLICE("[ +")) ||
                 (line.time.has_clock && line.time.day > 0);
    }
    return (is_bug_report(head) || (timed > 0 && timed * 2 >= count)) && looks_like_text(head);
}
