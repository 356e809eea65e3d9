#include "parsers/logs/table_rows.h"

#include "parsers/logs/command_name.h"
#include "parsers/logs/scan.h"
#include "parsers/logs/table_size.h"

#define MOST_NAME_WORDS 8
#define MOST_START_WORDS 5

// What has been read of one row.
struct reading {
    struct process_row row;
    int64_t shared_kb;
};

// The first two columns of text in a row.
struct texts {
    size_t count;
    struct slice first;
    struct slice second;
};

/*@ predicate readable_texts(struct texts t) = readable(t.first) && readable(t.second); */

// Empty at the end.
/*@ requires sound(*c);
    assigns c->at;
    ensures advanced(\old(*c), *c) && readable(\result); */
static inline struct slice next_word(struct cursor *c)
{
    struct slice word;
    cursor_blanks(c);
    return cursor_word(c, &word) ? word : SLICE("");
}

// Gives the last of them.
/*@ requires sound(*c);
    assigns c->at;
    ensures advanced(\old(*c), *c) && readable(\result); */
static struct slice next_words(struct cursor *c, size_t count)
{
    /*@ loop invariant advanced(\at(*c, Pre), *c);
        loop assigns count, c->at;
        loop variant count; */
    for (; count > 1; count--)
        next_word(c);
    return next_word(c);
}

/*@ requires sound(*c) && readable(words);
    assigns c->at;
    ensures advanced(\old(*c), *c); */
static void skip_one_of(struct cursor *c, struct slice words)
{
    struct cursor ahead = *c;
    if (scan_is_one_of(next_word(&ahead), words))
        c->at = ahead.at;
}

/*@ requires sound(c);
    assigns \nothing; */
static bool starts_with_digit(struct cursor c)
{
    return c.at < c.end && byte_is_digit(c.data[c.at]);
}

// top ends a number that does not fit with a plus, and ps prints a dash for one that it lacks.
/*@ requires sound(word);
    assigns *size_kb; */
static bool take_size(struct cursor word, int64_t *size_kb)
{
    uint64_t kb = 0;
    bool is_number = table_size_scan(&word, 1, &kb);
    *size_kb = is_number && cursor_at_end(&word) ? (int64_t)kb : -1;
    if (is_number)
        return cursor_at_end(&word) || cursor_last_char(&word, '+');
    return scan_is_one_of(cursor_rest(&word), SLICE("- ?")) ||
           (starts_with_digit(word) && cursor_last_char(&word, '+'));
}

/*@ requires sound(word);
    assigns *row; */
static bool take_figure(struct cursor word, struct table_column column, struct process_row *row)
{
    int64_t value;
    if (column.figure >= ROW_FIGURE_COUNT)
        return false;
    if (column.kind == COLUMN_COUNT) {
        if (cursor_signed(&word, INT32_MIN, UINT32_MAX, &value) && cursor_at_end(&word))
            process_row_set(row, column.figure, value);
        return true;
    }
    if (!take_size(word, &value))
        return false;
    if (value >= 0)
        process_row_set(row, column.figure, value);
    return true;
}

/*@ requires sound(word);
    assigns *pid; */
static bool take_pid(struct cursor word, int32_t *pid)
{
    return scan_pid(&word, pid) && cursor_at_end(&word) && *pid > 0;
}

/*@ requires sound(word);
    assigns *state; */
static bool take_state(struct cursor word, char *state)
{
    return cursor_letter(&word, state) || cursor_char(&word, '?');
}

/*@ requires sound(word);
    assigns *reading; */
static bool take_value(struct cursor word, struct table_column column, struct reading *reading)
{
    switch (column.kind) {
    case COLUMN_PID:
        // Where there are both, they are the same.
        return take_pid(word, &reading->row.pid);
    case COLUMN_COUNT:
    case COLUMN_SIZE:
        return take_figure(word, column, &reading->row);
    case COLUMN_SHARED:
        return take_size(word, &reading->shared_kb);
    case COLUMN_PERCENT:
        return starts_with_digit(word) || cursor_peek(&word) == '-';
    case COLUMN_STATE:
        return take_state(word, &reading->row.state);
    default:
        return true;
    }
}

// "26 10:05:38 2026"
/*@ requires sound(c);
    assigns \nothing; */
static bool has_day_clock_and_year(struct cursor c)
{
    struct slice clock = next_words(&c, 2);
    return clock.size == 8 && clock.data[2] == ':' && next_word(&c).size == 4;
}

// 10:05, Dec26, "Dec 26", or "Sat Dec 26 10:05:38 2026" in any language.
/*@ requires sound(c);
    assigns \nothing; */
static size_t words_of_start(struct cursor c)
{
    struct slice first = next_word(&c);
    if (first.size == 0 || byte_is_digit(first.data[0]) ||
        byte_is_digit(first.data[first.size - 1]))
        return 1;
    struct slice second = next_word(&c);
    if (second.size > 0 && byte_is_digit(second.data[0]))
        return second.size <= 2 ? 2 : 1;
    return has_day_clock_and_year(c) ? MOST_START_WORDS : 1;
}

/*@ requires sound(*c);
    assigns c->at, *reading;
    ensures advanced(\old(*c), *c); */
static bool take_column(struct cursor *c, struct table_column column, struct reading *reading)
{
    // Android leaves it blank where it cannot tell.
    if (column.kind == COLUMN_POLICY) {
        skip_one_of(c, SLICE("fg bg ta un unk aa as rs rt er"));
        return true;
    }
    if (column.kind == COLUMN_STARTED)
        return next_words(c, words_of_start(*c)).size > 0;
    struct slice word = next_word(c);
    if (word.size == 0 || !take_value(cursor_of(word), column, reading))
        return false;
    // busybox's states have blanks inside: "S <", "R N".
    if (column.kind == COLUMN_STATE)
        skip_one_of(c, SLICE("< N"));
    return true;
}

// Takes columns from `*index` up to one of text.
/*@ requires sound(*c) && *index <= columns->count <= TABLE_MAX_COLUMNS;
    assigns c->at, *index, *reading;
    ensures advanced(\old(*c), *c) && \old(*index) <= *index <= columns->count; */
static bool take_fixed(struct cursor *c, const struct table_columns *columns, size_t *index,
                       struct reading *reading)
{
    /*@ loop invariant advanced(\at(*c, Pre), *c) && \at(*index, Pre) <= *index <= columns->count;
        loop assigns c->at, *index, *reading;
        loop variant columns->count - *index; */
    for (; *index < columns->count && columns->at[*index].kind != COLUMN_TEXT; ++*index)
        if (!take_column(c, columns->at[*index], reading))
            return false;
    return true;
}

// Where the run of blanks, or of other bytes, begins that the cursor ends with.
/*@ requires sound(c);
    assigns \nothing;
    ensures c.at <= \result <= c.end; */
static size_t start_of_last_run(struct cursor c, bool is_blank)
{
    size_t at = c.end;
    /*@ loop invariant c.at <= at <= c.end;
        loop assigns at;
        loop variant at; */
    while (at > c.at && byte_is_blank(c.data[at - 1]) == is_blank)
        at--;
    return at;
}

/*@ requires sound(c);
    assigns \nothing;
    ensures within(\result, c); */
static struct cursor without_last_words(struct cursor c, size_t count)
{
    /*@ loop invariant within(c, \at(c, Pre));
        loop assigns count, c.end;
        loop variant count; */
    for (; count > 0; count--) {
        c.end = start_of_last_run(c, true);
        c.end = start_of_last_run(c, false);
    }
    return c;
}

/*@ requires index < columns->count <= TABLE_MAX_COLUMNS;
    assigns \nothing;
    ensures \result ==> index + 1 < columns->count; */
static bool has_kind_after(const struct table_columns *columns, size_t index,
                           enum table_column_kind kind)
{
    /*@ loop invariant index < i <= columns->count;
        loop assigns i;
        loop variant columns->count - i; */
    for (size_t i = index + 1; i < columns->count; i++)
        if (columns->at[i].kind == kind)
            return true;
    return false;
}

// Whether the columns from `index` on are all that is left.
/*@ requires sound(c) && index <= columns->count <= TABLE_MAX_COLUMNS;
    assigns *reading; */
static bool take_last_fixed(struct cursor c, const struct table_columns *columns, size_t index,
                            struct reading *reading)
{
    return take_fixed(&c, columns, &index, reading) && cursor_only_space(&c);
}

// The last column of text has all that those after it leave. A start time there may be longer
// than one word.
/*@ requires sound(c) && index < columns->count <= TABLE_MAX_COLUMNS;
    assigns *reading, *text;
    ensures \result ==> sound(*text); */
static bool take_last_text(struct cursor c, const struct table_columns *columns, size_t index,
                           struct reading *reading, struct cursor *text)
{
    size_t after = columns->count - index - 1;
    size_t most = has_kind_after(columns, index, COLUMN_STARTED) ? MOST_START_WORDS : 1;
    /*@ loop assigns more, *reading, *text;
        loop variant more; */
    for (size_t more = most; more > 0; more--) {
        *text = without_last_words(c, after + more - 1);
        struct cursor rest = {c.data, text->end, c.end};
        if (!cursor_only_space(text) && take_last_fixed(rest, columns, index + 1, reading))
            return true;
    }
    return false;
}

// Up to a word that begins under the heading of a column of text.
/*@ requires sound(*c);
    assigns c->at;
    ensures advanced(\old(*c), *c); */
static bool scan_to_heading(struct cursor *c, struct table_column column, size_t line_start)
{
    size_t aligned = line_start + column.offset;
    if (column.kind != COLUMN_TEXT || aligned <= c->at || aligned == c->at + 1 ||
        aligned >= c->end || !byte_is_blank(c->data[aligned - 1]) ||
        byte_is_blank(c->data[aligned]))
        return false;
    c->at = aligned;
    return true;
}

// As take_fixed, but moves neither the cursor nor the index unless the columns fit.
/*@ requires sound(*c) && *index <= columns->count <= TABLE_MAX_COLUMNS;
    assigns c->at, *index, *reading;
    ensures advanced(\old(*c), *c) && \old(*index) <= *index <= columns->count; */
static bool try_fixed(struct cursor *c, const struct table_columns *columns, size_t *index,
                      struct reading *reading)
{
    struct cursor ahead = *c;
    size_t next = *index;
    if (!take_fixed(&ahead, columns, &next, reading))
        return false;
    c->at = ahead.at;
    *index = next;
    return true;
}

// An earlier one ends under the next heading if that is text too, else where what follows fits.
// `*index` is that of the column after it.
/*@ requires sound(*c) && *index < columns->count <= TABLE_MAX_COLUMNS;
    assigns c->at, *index, *reading, *text_end;
    ensures advanced(\old(*c), *c) && \old(*index) <= *index <= columns->count;
    ensures \result ==> \old(c->at) <= *text_end <= c->end; */
static bool take_inner_text(struct cursor *c, const struct table_columns *columns, size_t *index,
                            size_t line_start, struct reading *reading, size_t *text_end)
{
    if (scan_to_heading(c, columns->at[*index], line_start)) {
        *text_end = c->at;
        return true;
    }
    /*@ loop invariant advanced(\at(*c, Pre), *c) && \at(*index, Pre) <= *index <= columns->count;
        loop assigns words, c->at, *index, *reading, *text_end;
        loop variant MOST_NAME_WORDS - words; */
    for (size_t words = 0; words < MOST_NAME_WORDS && next_word(c).size > 0; words++) {
        *text_end = c->at;
        if (try_fixed(c, columns, index, reading))
            return true;
    }
    return false;
}

/*@ requires sound(text) && readable_texts(*texts);
    assigns *texts;
    ensures readable_texts(*texts); */
static void add_text(struct texts *texts, struct cursor text)
{
    if (texts->count == 0)
        texts->first = scan_trimmed(text);
    else if (texts->count == 1)
        texts->second = scan_trimmed(text);
    texts->count++;
}

// From a column of text on.
/*@ requires sound(c) && index < columns->count <= TABLE_MAX_COLUMNS && readable_texts(*texts);
    assigns *reading, *texts;
    ensures readable_texts(*texts); */
static bool take_texts(struct cursor c, const struct table_columns *columns, size_t index,
                       size_t line_start, struct reading *reading, struct texts *texts)
{
    size_t end;
    /*@ loop invariant sound(c) && index <= columns->count && readable_texts(*texts);
        loop assigns c.at, index, end, *reading, *texts;
        loop variant columns->count - index; */
    while (index < columns->count && has_kind_after(columns, index, COLUMN_TEXT)) {
        size_t start = c.at;
        index++;
        if (!take_inner_text(&c, columns, &index, line_start, reading, &end))
            return false;
        add_text(texts, (struct cursor){c.data, start, end});
    }
    struct cursor last;
    if (index == columns->count || !take_last_text(c, columns, index, reading, &last))
        return false;
    add_text(texts, last);
    return true;
}

// Of two, the longer is the command line and the shorter the name.
/*@ requires readable_texts(texts);
    assigns *row; */
static void take_names(struct process_row *row, struct texts texts, bool expects_name)
{
    bool is_second_longer = texts.second.size >= texts.first.size && texts.count > 1;
    command_name_take(is_second_longer ? texts.second : texts.first, expects_name, row);
    if (texts.count > 1) {
        struct process_row named = *row;
        command_name_take(is_second_longer ? texts.first : texts.second, true, &named);
        row->name = named.name;
    }
}

/*@ requires sound(c) && columns->count <= TABLE_MAX_COLUMNS;
    assigns *reading; */
static bool take_columns(struct cursor c, const struct table_columns *columns, size_t line_start,
                         struct reading *reading)
{
    size_t index = 0;
    if (!take_fixed(&c, columns, &index, reading))
        return false;
    if (index == columns->count)
        return cursor_only_space(&c);
    struct texts texts = {0};
    if (!take_texts(c, columns, index, line_start, reading, &texts))
        return false;
    take_names(&reading->row, texts, columns->tool != TOOL_PS);
    return true;
}

/*@ assigns *row; */
static void finish(struct process_row *row, int64_t shared_kb)
{
    int64_t rss_kb = row->values[ROW_RSS];
    if (shared_kb >= 0 && (row->present & BIT(ROW_RSS)) && !(row->present & BIT(ROW_ANON)))
        process_row_set(row, ROW_ANON, rss_kb > shared_kb ? rss_kb - shared_kb : 0);
    // As in /proc, where a task without an address space has no sizes.
    if (row->is_kthread || (row->state == 'Z' && rss_kb == 0))
        row->present &= (uint32_t)BIT(ROW_VIRT) - 1;
}

// A word belongs to the time if it changes it, or is the AM that does not.
/*@ requires readable(word);
    assigns \nothing; */
static bool is_part_of_time(struct slice word, struct log_time without, struct log_time with)
{
    return with.clock_ns != without.clock_ns || with.has_zone != without.has_zone ||
           with.year != without.year || scan_is_one_of(word, SLICE("AM PM am pm"));
}

// Takes as many words as belong to it: a year could pass for a pid.
/*@ requires sound(*c);
    assigns c->at, *time;
    ensures advanced(\old(*c), *c); */
static bool scan_row_time(struct cursor *c, struct log_time *time)
{
    size_t start = c->at;
    struct cursor ahead = *c;
    struct log_time found;
    /*@ loop invariant start <= c->at <= ahead.at <= ahead.end;
        loop assigns i, c->at, ahead.at, found, *time;
        loop variant TABLE_MOST_TIME_WORDS - i; */
    for (size_t i = 0; i < TABLE_MOST_TIME_WORDS; i++) {
        struct slice word = next_word(&ahead);
        if (word.size == 0)
            break;
        if (log_time_parse_line((struct cursor){c->data, start, ahead.at}, &found) &&
            (c->at == start || is_part_of_time(word, *time, found))) {
            c->at = ahead.at;
            *time = found;
        }
    }
    return c->at > start;
}

bool table_row_parse(struct cursor line, const struct table_columns *columns,
                     struct process_row *row, struct log_time *time)
{
    size_t start = line.at;
    struct reading reading = {.shared_kb = -1};
    struct log_time found = {0};
    if (columns->count > TABLE_MAX_COLUMNS || (columns->has_times && !scan_row_time(&line, &found)))
        return false;
    if (!take_columns(line, columns, start, &reading) || reading.row.pid == 0)
        return false;
    finish(&reading.row, reading.shared_kb);
    *row = reading.row;
    *time = found;
    return true;
}

#define OF(kind)                                                                                   \
    {                                                                                              \
        COLUMN_##kind, 0, 0                                                                        \
    }
#define SIZE_OF(figure)                                                                            \
    {                                                                                              \
        COLUMN_SIZE, ROW_##figure, 0                                                               \
    }

static const struct table_columns ps_aux_columns = {
    .count = 11,
    .at = {OF(WORD), OF(PID), OF(PERCENT), OF(PERCENT), SIZE_OF(VIRT), SIZE_OF(RSS), OF(WORD),
           OF(STATE), OF(STARTED), OF(WORD), OF(TEXT)},
};

static const struct table_columns top_columns = {
    .count = 12,
    .at = {OF(PID), OF(WORD), OF(WORD), OF(WORD), SIZE_OF(VIRT), SIZE_OF(RSS), OF(SHARED),
           OF(STATE), OF(PERCENT), OF(PERCENT), OF(WORD), OF(TEXT)},
    .tool = TOOL_TOP,
};

/*@ requires readable(word);
    assigns \nothing; */
static bool is_cpu_time(struct slice word)
{
    struct cursor c = cursor_of(word);
    uint64_t number;
    return cursor_unsigned(&c, UINT32_MAX, &number) &&
           (cursor_char(&c, ':') || cursor_char(&c, ',')) && starts_with_digit(c);
}

/*@ requires sound(line);
    assigns *row; */
static bool take_usual_row(struct cursor line, enum table_tool tool, struct process_row *row)
{
    // A copy, since the proof allows no pointer to a constant.
    struct table_columns columns = tool == TOOL_TOP ? top_columns : ps_aux_columns;
    struct log_time time;
    return table_row_parse(line, &columns, row, &time);
}

bool table_lone_row_parse(struct cursor line, struct process_row *row)
{
    struct cursor ahead = line;
    // No other table has a CPU time as its tenth or its eleventh word.
    if (is_cpu_time(next_words(&ahead, 10)) && take_usual_row(line, TOOL_PS, row))
        return true;
    return is_cpu_time(next_word(&ahead)) && take_usual_row(line, TOOL_TOP, row);
}
