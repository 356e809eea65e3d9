// What comes with a trace's events, and what tools wrap them in.
#include "parsers/ftrace/cpu_stats.h"
#include "parsers/ftrace/marker.h"
#include "parsers/ftrace/saved.h"
#include "parsers/ftrace/systrace.h"
#include "parsers/ftrace/trace_dat.h"
#include "tests/unit/scenes/parsers/play.h"

#include <inttypes.h>

static void check_marker(void)
{
    int32_t pid;
    int64_t reason;
    say_flag("atrace", marker_is_atrace(word_text(0)));
    if (marker_is_lmkd_kill(word_text(0), &pid, &reason))
        say("kill %" PRId32 " %" PRId64, pid, reason);
    expect_parsed(true);
}

static void check_cpu_stats(void)
{
    struct cpu_stats stats = {0};
    struct parse_error error;
    int result = cpu_stats_parse(word_text(0), &stats, &error);
    say_figures("entries overrun commit bytes oldest now dropped read", stats.present,
                stats.values);
    expect_result(result, &error);
}

static void check_saved(void)
{
    struct slice text;
    uint64_t address;
    int32_t tid;
    int32_t tgid;
    for (struct cursor c = first_word(); printk_formats_next(&c, &address, &text);)
        say("%" PRIu64 ":%zu", address, text.size);
    expect_said("formats");
    for (struct cursor c = first_word(); saved_cmdlines_next(&c, &tid, &text);)
        say("%" PRId32 ":%s", tid, scene_string(text));
    expect_said("names");
    for (struct cursor c = first_word(); saved_tgids_next(&c, &tid, &tgid);)
        say("%" PRId32 ":%" PRId32, tid, tgid);
    expect_said("tgids");
}

// systrace LINE... Each line of a part that is read comes with what is left of it.
static void check_systrace(void)
{
    struct systrace_page page = {0};
    for (size_t i = 0; i < word_count(); i++) {
        struct cursor line = cursor_of(word_text(i));
        enum systrace_part part = systrace_page_line(&page, &line);
        if (part == SYSTRACE_FTRACE)
            say("ftrace(%s)", scene_string(cursor_rest(&line)));
        else
            say_choice("outside unknown - processes other", part);
    }
    expect_parsed(true);
    EXPECT(&page, has_packed_part);
}

static void check_threads(void)
{
    bool in_threads = false;
    struct systrace_thread thread;
    for (size_t i = 0; i < word_count(); i++)
        if (systrace_thread_parse(cursor_of(word_text(i)), &in_threads, &thread))
            say("%" PRId32 ":%" PRId32 ":%s", thread.pid, thread.tid, scene_string(thread.name));
    expect_parsed(true);
}

static void check_atrace(void)
{
    struct cursor text = first_word();
    size_t returns = 0;
    bool has_parsed = atrace_packed_parse(&text, &returns);
    say("%zu", returns);
    expect_parsed(has_parsed);
}

static int parse_dat_head(struct cursor *c, struct parse_error *error)
{
    struct trace_dat dat = {0};
    int result = trace_dat_head_parse(c, &dat, error);
    SAY_NUMBER(&dat, version);
    SAY_FLAG(&dat, big_endian);
    SAY_NUMBER(&dat, page_bytes);
    SAY_TEXT(&dat, compression);
    SAY_NUMBER(&dat, options_offset);
    return result;
}

static int parse_dat_part(struct cursor *c, struct parse_error *error)
{
    struct trace_dat_part part = {
        .id = TRACE_DAT_HEADERS +
              given_choice("id", "headers ftrace events symbols printk names", 0)};
    struct trace_dat_file file;
    int result;
    while ((result = trace_dat_part_next(&part, c, &file, error)) > 0)
        say("%s:%s", scene_string(file.name), scene_string(file.bytes));
    return result;
}

static bool parse_dat_piece(const char *piece, const struct trace_dat *dat, struct cursor *c)
{
    struct trace_dat_option option;
    struct trace_dat_buffer buffer;
    struct trace_dat_cpu cpu = {0};
    struct trace_dat_section section;
    struct trace_dat_chunk chunk;
    if (strcmp(piece, "option") == 0 && trace_dat_option_next(dat, c, &option))
        say("%" PRIu64 " %zu", option.id, cursor_left(&option.data));
    else if (strcmp(piece, "buffer") == 0 && trace_dat_buffer_parse(dat, c, &buffer))
        say("%" PRIu64 " %s %" PRIu64 " %" PRIu64, buffer.offset, scene_string(buffer.name),
            buffer.page_bytes, buffer.cpu_count);
    else if (strcmp(piece, "cpu") == 0 && trace_dat_cpu_next(dat, c, &cpu))
        say("%" PRIu64 " %" PRIu64 " %" PRIu64, cpu.cpu, cpu.offset, cpu.size);
    else if (strcmp(piece, "stats") == 0 && trace_dat_stats_cpu(*c, &cpu.cpu))
        say("%" PRIu64, cpu.cpu);
    else if (strcmp(piece, "section") == 0 && trace_dat_section_parse(dat, c, &section))
        say("%d %" PRIu64, section.is_compressed, section.size);
    else if (strcmp(piece, "chunk") == 0 && trace_dat_chunk_parse(dat, c, &chunk))
        say("%" PRIu64 " %" PRIu64, chunk.packed_bytes, chunk.plain_bytes);
    else
        return false;
    return true;
}

static int parse_dat(const char *piece, struct cursor c, struct parse_error *error)
{
    if (strcmp(piece, "head") == 0)
        return parse_dat_head(&c, error);
    if (strcmp(piece, "part") == 0)
        return parse_dat_part(&c, error);
    struct trace_dat dat = {.version = (uint64_t)given_number("version", 7)};
    return parse_dat_piece(piece, &dat, &c) ? 0 : cursor_fail(&c, piece, error);
}

// dat PIECE BYTES. "cuts" counts the shorter starts of the bytes that are accepted too.
static void check_dat(void)
{
    const char *piece = scene_string(word_text(0));
    struct cursor bytes = cursor_of(word_text(1));
    struct parse_error error;
    expect_result(parse_dat(piece, bytes, &error), &error);
    int64_t cuts = 0;
    while (bytes.end-- > 0)
        cuts += parse_dat(piece, bytes, &error) == 0;
    forget_said();
    expect_number("cuts", cuts);
}

const struct verb trace_file_verbs[] = {
    {"marker", check_marker},   {"cpu_stats", check_cpu_stats},
    {"saved", check_saved},     {"systrace", check_systrace},
    {"threads", check_threads}, {"atrace", check_atrace},
    {"dat", check_dat},         {0},
};
