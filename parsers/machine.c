#include "parsers/machine.h"

#include "base/input_limits.h"
#include "parsers/cursor.h"

// A number that ends the input may have been cut short, and so is refused.
/*@ requires sound(*line);
    assigns line->at, *out;
    ensures sound(*line); */
static bool read_whole_number(struct cursor *line, struct slice input, uint64_t *out)
{
    return cursor_unsigned(line, UINT64_MAX, out) && line->at < input.size &&
           (cursor_blanks(line) || cursor_at_end(line));
}

// meminfo's values can touch the colon, and some vendors' keys hold blanks.
/*@ requires sound(*line);
    assigns line->at, *key;
    ensures sound(*line);
    ensures \result ==> readable(*key); */
static bool read_key(struct cursor *line, struct slice *key)
{
    struct cursor before;
    if (!cursor_until(line, ':', &before))
        return cursor_word(line, key);
    *key = cursor_rest(&before);
    return key->size > 0;
}

// Linux 2.4's meminfo, and Cygwin's, begins with the table that free(1) prints.
/*@ requires sound(*c);
    assigns *c;
    ensures advanced(\old(*c), *c); */
static void skip_old_table(struct cursor *c)
{
    struct cursor ahead = *c;
    struct cursor line;
    if (!cursor_filled_line(&ahead, &line) || !cursor_literal(&line, SLICE("total:")))
        return;
    /*@ loop invariant advanced(\at(*c, Pre), ahead);
        loop assigns ahead.at, line, *c;
        loop variant ahead.end - ahead.at; */
    do
        *c = ahead;
    while (cursor_filled_line(&ahead, &line) &&
           (cursor_literal(&line, SLICE("Mem:")) || cursor_literal(&line, SLICE("Swap:"))));
}

int keyed_value_next(struct slice input, size_t *offset, struct keyed_value *out,
                     struct parse_error *error)
{
    struct cursor c = cursor_text(input, *offset);
    if (*offset == 0)
        skip_old_table(&c);
    /*@ loop invariant sound(c);
        loop invariant \min(*offset, input.size) <= c.at;
        loop assigns c.at, line;
        loop variant c.end - c.at; */
    for (struct cursor line; cursor_filled_line(&c, &line);) {
        struct keyed_value item;
        if (!read_key(&line, &item.key))
            return cursor_fail(&line, "key", error);
        cursor_blanks(&line);
        // Some of vmstat's gauges dip below zero. That is no amount, and should not cost the file.
        bool negative = cursor_char(&line, '-');
        if (!cursor_kb(&line, &item.value) &&
            !(read_whole_number(&line, input, &item.value) && cursor_at_end(&line)))
            return cursor_fail(&line, "value", error);
        if (negative)
            continue;
        *offset = c.at;
        *out = item;
        return 1;
    }
    return 0;
}

/*@ requires sound(*line) && times->columns == 0;
    assigns line->at, *times, *error; */
static int read_cpu_times(struct cursor *line, struct slice input, struct cpu_times *times,
                          struct parse_error *error)
{
    static const char *const names[CPU_TIME_COUNT] = {"user",   "nice", "system",  "idle",
                                                      "iowait", "irq",  "softirq", "steal"};
    uint64_t cpu;
    if (!cursor_unsigned(line, LIMIT_CPUS - 1, &cpu) || !cursor_blanks(line))
        return cursor_fail(line, "cpu", error);
    times->cpu = (uint32_t)cpu;
    /*@ loop invariant 0 <= i <= CPU_TIME_COUNT;
        loop invariant sound(*line) && times->columns == i;
        loop assigns i, line->at, *times;
        loop variant CPU_TIME_COUNT - i; */
    for (unsigned i = 0; i < CPU_TIME_COUNT && (i <= CPU_TIME_IDLE || !cursor_at_end(line)); i++) {
        if (!read_whole_number(line, input, &times->ticks[i]))
            return cursor_fail(line, names[i], error);
        times->columns++;
    }
    return 0;
}

int cpu_times_next(struct slice input, size_t *offset, struct cpu_times *out,
                   struct parse_error *error)
{
    struct cursor c = cursor_text(input, *offset);
    bool saw_cpu = *offset > 0;
    /*@ loop invariant sound(c);
        loop invariant \min(*offset, input.size) <= c.at;
        loop assigns c.at, line, saw_cpu;
        loop variant c.end - c.at; */
    for (struct cursor line; cursor_filled_line(&c, &line);) {
        struct cpu_times times = {0};
        if (!cursor_literal(&line, SLICE("cpu")))
            continue;
        saw_cpu |= !cursor_at_end(&c) || slice_ends_with(input, SLICE("\n"));
        if (cursor_peek(&line) < '0' || cursor_peek(&line) > '9')
            continue;
        if (read_cpu_times(&line, input, &times, error) < 0)
            return -EINVAL;
        *offset = c.at;
        *out = times;
        return 1;
    }
    c.at = 0;
    return saw_cpu ? 0 : cursor_fail(&c, "cpu", error);
}

int fork_count_parse(struct slice input, uint64_t *forks, struct parse_error *error)
{
    struct cursor c = cursor_text(input, 0);
    /*@ loop invariant sound(c);
        loop assigns c.at, line;
        loop variant c.end - c.at; */
    for (struct cursor line; cursor_filled_line(&c, &line);) {
        uint64_t count;
        if (!cursor_literal(&line, SLICE("processes")) || !cursor_blanks(&line))
            continue;
        if (!read_whole_number(&line, input, &count))
            return cursor_fail(&line, "processes", error);
        *forks = count;
        return 0;
    }
    return cursor_fail(&c, "processes", error);
}

int loadavg_parse(struct slice input, struct proc_loadavg *out, struct parse_error *error)
{
    struct cursor c = cursor_text(input, 0);
    struct cursor averages;
    uint64_t tasks;
    uint64_t last_pid;
    if (!cursor_until(&c, '/', &averages) || !cursor_unsigned(&c, INT32_MAX, &tasks))
        return cursor_fail(&c, "tasks", error);
    if (!cursor_blanks(&c) || !cursor_unsigned(&c, INT32_MAX - 1, &last_pid) || cursor_at_end(&c) ||
        !cursor_only_space(&c))
        return cursor_fail(&c, "last pid", error);
    *out = (struct proc_loadavg){tasks, (int32_t)last_pid};
    return 0;
}

/*@ requires sound(*line);
    assigns line->at, *total_us; */
static bool read_total(struct cursor *line, struct slice input, uint64_t *total_us)
{
    /*@ loop invariant sound(*line);
        loop assigns line->at, average;
        loop variant line->end - line->at; */
    for (struct slice average; cursor_blanks(line); cursor_word(line, &average))
        if (cursor_literal(line, SLICE("total=")))
            return read_whole_number(line, input, total_us);
    return false;
}

int pressure_parse(struct slice input, struct proc_pressure *out, struct parse_error *error)
{
    struct cursor c = cursor_text(input, 0);
    struct proc_pressure pressure = {0};
    /*@ loop invariant sound(c);
        loop assigns c.at, line, pressure;
        loop variant c.end - c.at; */
    for (struct cursor line; cursor_filled_line(&c, &line);) {
        bool some = cursor_literal(&line, SLICE("some"));
        if (!some && !cursor_literal(&line, SLICE("full")))
            continue;
        if (!read_total(&line, input, some ? &pressure.some_total_us : &pressure.full_total_us))
            return cursor_fail(&line, "total", error);
        pressure.has_some |= some;
        pressure.has_full |= !some;
    }
    if (!pressure.has_some && !pressure.has_full) {
        c.at = 0;
        return cursor_fail(&c, "some", error);
    }
    *out = pressure;
    return 0;
}
