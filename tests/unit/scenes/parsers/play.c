#include "tests/unit/scenes/parsers/play.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static struct buffer said;

void say(const char *format, ...)
{
    char word[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word, sizeof word, format, arguments);
    va_end(arguments);
    assert_ok(buffer_printf(&said, "%s%s", said.size > 0 ? " " : "", word));
}

void say_text(const char *key, struct slice text)
{
    if (text.size > 0)
        say("%s=%.*s", key, (int)text.size, text.data);
}

void say_number(const char *key, int64_t number)
{
    if (number != 0)
        say("%s=%" PRId64, key, number);
}

void say_flag(const char *key, bool is_set)
{
    if (is_set)
        say("%s", key);
}

static const char *word_at(const char *words, unsigned place)
{
    struct cursor rest = cursor_of(slice_of(words));
    struct slice word = {0};
    for (unsigned i = 0; i <= place; i++, cursor_space(&rest))
        assert_true(cursor_word(&rest, &word));
    return scene_string(word);
}

void say_choice(const char *choices, unsigned place)
{
    const char *word = word_at(choices, place);
    say_flag(word, strcmp(word, "-") != 0);
}

// With its point, and without zeros at its end.
static const char *fraction_of(uint64_t ns)
{
    static char text[16];
    int size = snprintf(text, sizeof text, ".%09" PRIu64, ns % (uint64_t)NS_PER_S);
    while (size > 0 && strchr(".0", text[size - 1]))
        text[--size] = '\0';
    return text;
}

void say_seconds(const char *key, uint64_t ns)
{
    say("%s=%" PRIu64 "%s", key, ns / (uint64_t)NS_PER_S, fraction_of(ns));
}

void say_time(const struct log_time *time)
{
    unsigned second = (unsigned)(time->clock_ns / NS_PER_S);
    if (time->year || time->month || time->day)
        say("%u-%u-%u", time->year, time->month, time->day);
    SAY_FLAG(time, may_swap);
    if (time->has_clock)
        say("%u:%02u:%02u%s", second / 3600, second / 60 % 60, second % 60,
            fraction_of(time->clock_ns));
    if (time->has_zone)
        say("zone=%" PRId32, time->zone_s);
    if (time->has_uptime)
        say_seconds("up", time->uptime_ns);
    if (time->has_epoch)
        say_seconds("epoch", time->epoch_ns);
}

void say_figures(const char *keys, uint32_t present, const void *values)
{
    for (unsigned i = 0; i < 32; i++)
        if (present & BIT(i))
            say("%s=%" PRId64, word_at(keys, i), ((const int64_t *)values)[i]);
}

void forget_said(void)
{
    said.size = 0;
}

void expect_said(const char *key)
{
    expect_text(key, buffer_slice(&said));
    forget_said();
}

void expect_result(int result, const struct parse_error *error)
{
    if (result < 0) {
        forget_said();
        say("bad %s", error->field);
    }
    expect_said("is");
}

void expect_parsed(bool has_parsed)
{
    if (!has_parsed)
        assert_ok(buffer_assign(&said, SLICE("no")));
    expect_said("is");
}

static void end(void)
{
    forget_tables();
}

int main(int argc, char **argv)
{
    static const struct verb *const verbs[] = {
        line_verbs, kill_verbs, table_verbs, event_verbs, trace_file_verbs, proc_file_verbs, NULL};
    return script_main(argc, argv, &(struct player){NULL, end, verbs});
}
