#include "parsers/logs/table_columns.h"

#include "parsers/logs/log_time.h"
#include "parsers/logs/scan.h"

#define MOST_HEADER_BYTES 2048

static const struct {
    char words[64];
    enum table_column_kind kind;
    enum row_figure figure;
} headings[] = {
    {"PID TGID", COLUMN_PID, 0},
    {"TID LWP SPID", COLUMN_THREAD, 0},
    {"PPID", COLUMN_COUNT, ROW_PPID},
    {"UID EUID", COLUMN_COUNT, ROW_UID},
    {"NLWP THCNT nTH TCNT #THR threads", COLUMN_COUNT, ROW_THREADS},
    {"OOMa OOMADJ", COLUMN_COUNT, ROW_SCORE_ADJ},
    {"VSZ VIRT VSIZE VSS", COLUMN_SIZE, ROW_VIRT},
    {"RSS RES RSZ", COLUMN_SIZE, ROW_RSS},
    {"RSan", COLUMN_SIZE, ROW_ANON},
    {"RSfd", COLUMN_SIZE, ROW_FILE},
    {"RSsh", COLUMN_SIZE, ROW_SHMEM},
    {"SWAP", COLUMN_SIZE, ROW_SWAP},
    {"PSS", COLUMN_SIZE, ROW_PSS},
    {"SHR", COLUMN_SHARED, 0},
    {"%CPU %MEM %VSZ %VSZ% CPU%", COLUMN_PERCENT, 0},
    {"S STAT", COLUMN_STATE, 0},
    {"PCY", COLUMN_POLICY, 0},
    {"START STARTED STIME", COLUMN_STARTED, 0},
    {"COMMAND CMD ARGS NAME CMDLINE COMM Command Name", COLUMN_TEXT, 0},
    {"USER RUSER EUSER TTY TT TIME TIME+ PR NI F ELAPSED minflt/s", COLUMN_WORD, 0},
};

enum {
    NO_HEADING = COUNT_OF(headings)
};

// What tells a header from other lines.
struct tally {
    size_t known;
    bool has_pid;
    bool has_text;
    bool is_last_known;
};

// Its place among the headings.
/*@ requires readable(word);
    assigns \nothing;
    ensures \result <= NO_HEADING; */
static size_t heading_of(struct slice word)
{
    /*@ loop invariant i <= NO_HEADING;
        loop assigns i;
        loop variant NO_HEADING - i; */
    for (size_t i = 0; i < NO_HEADING; i++)
        if (scan_is_one_of(word, SLICE_IN(headings[i].words)))
            return i;
    return NO_HEADING;
}

// toybox marks the column that it sorts by as S[%CPU], and busybox as PID^^^VSZ^.
/*@ assigns \nothing; */
static bool is_between_headings(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '[' || byte == ']' || byte == '^';
}

// Passes over a heading, or over what is between two.
/*@ requires sound(*c);
    assigns c->at;
    ensures advanced(\old(*c), *c); */
static void skip_run(struct cursor *c, bool is_between)
{
    /*@ loop invariant advanced(\at(*c, Pre), *c);
        loop assigns c->at;
        loop variant c->end - c->at; */
    while (c->at < c->end && is_between_headings(c->data[c->at]) == is_between)
        c->at++;
}

/*@ requires sound(*c);
    assigns c->at, *word;
    ensures advanced(\old(*c), *c);
    ensures \result ==> passed(*word, \old(*c), *c) && word->at < word->end; */
static bool next_heading(struct cursor *c, struct cursor *word)
{
    skip_run(c, true);
    size_t start = c->at;
    skip_run(c, false);
    *word = (struct cursor){c->data, start, c->at};
    return c->at > start;
}

// Up to the first known heading, if what comes before it is a time.
/*@ requires sound(*c);
    assigns c->at;
    ensures advanced(\old(*c), *c); */
static bool scan_time_before_headings(struct cursor *c)
{
    struct cursor ahead = *c;
    struct cursor word;
    struct log_time time;
    /*@ loop invariant advanced(*c, ahead);
        loop assigns i, ahead.at, word;
        loop variant TABLE_MOST_TIME_WORDS + 1 - i; */
    for (size_t i = 0; i <= TABLE_MOST_TIME_WORDS && next_heading(&ahead, &word); i++) {
        if (heading_of(cursor_rest(&word)) == NO_HEADING)
            continue;
        if (i == 0 || !log_time_parse_line((struct cursor){c->data, c->at, word.at}, &time))
            return false;
        c->at = word.at;
        return true;
    }
    return false;
}

/*@ requires sound(word);
    assigns \nothing; */
static bool could_be_heading(struct cursor word)
{
    int first = cursor_peek(&word);
    return (first < '0' || first > '9') && !scan_has(word, SLICE(":")) &&
           !scan_has(word, SLICE("="));
}

/*@ requires readable(word);
    assigns *tally; */
static struct table_column column_of(struct slice word, size_t offset, struct tally *tally)
{
    size_t heading = heading_of(word);
    tally->is_last_known = heading != NO_HEADING;
    if (heading == NO_HEADING)
        return (struct table_column){COLUMN_WORD, 0, offset};
    enum table_column_kind kind = headings[heading].kind;
    tally->known++;
    tally->has_pid |= kind == COLUMN_PID;
    tally->has_text |= kind == COLUMN_TEXT;
    return (struct table_column){kind, headings[heading].figure, offset};
}

/*@ requires readable(word);
    assigns \nothing; */
static enum table_tool tool_after(enum table_tool tool, struct slice word)
{
    if (scan_is_one_of(word, SLICE("minflt/s Command")))
        return TOOL_PIDSTAT;
    if (tool == TOOL_PS && scan_is_one_of(word, SLICE("TIME+ VIRT RES %VSZ VSZRW #THR")))
        return TOOL_TOP;
    return tool;
}

/*@ requires columns->count < TABLE_MAX_COLUMNS;
    assigns *columns;
    ensures columns->count == \old(columns->count) + 1; */
static void add_column(struct table_columns *columns, struct table_column column)
{
    bool has_figure = column.kind == COLUMN_SIZE || column.kind == COLUMN_COUNT;
    // The proof does not look into tables, and so needs the second test.
    if (has_figure && column.figure < ROW_FIGURE_COUNT)
        columns->figures |= 1U << column.figure;
    columns->has_threads |= column.kind == COLUMN_THREAD;
    columns->at[columns->count++] = column;
}

/*@ requires readable(word) && columns->count + 2 <= TABLE_MAX_COLUMNS;
    assigns *columns, *tally;
    ensures columns->count <= TABLE_MAX_COLUMNS; */
static void take_heading(struct slice word, size_t offset, struct table_columns *columns,
                         struct tally *tally)
{
    columns->tool = tool_after(columns->tool, word);
    add_column(columns, column_of(word, offset, tally));
    // Android's old ps has no heading over the state.
    if (slice_equals(word, SLICE("PC")))
        add_column(columns, (struct table_column){COLUMN_STATE, 0, offset});
}

/*@ requires sound(c) && columns->count <= TABLE_MAX_COLUMNS;
    assigns *columns, *tally;
    ensures columns->count <= TABLE_MAX_COLUMNS; */
static bool take_headings(struct cursor c, size_t line_start, struct table_columns *columns,
                          struct tally *tally)
{
    /*@ loop invariant sound(c) && columns->count <= TABLE_MAX_COLUMNS;
        loop assigns c.at, word, *columns, *tally;
        loop variant c.end - c.at; */
    for (struct cursor word; next_heading(&c, &word);) {
        if (columns->count + 2 > TABLE_MAX_COLUMNS || !could_be_heading(word))
            return false;
        take_heading(cursor_rest(&word), word.at - line_start, columns, tally);
    }
    return true;
}

/*@ requires sound(line);
    assigns *columns; */
static bool read_header(struct cursor line, struct table_columns *columns)
{
    size_t start = line.at;
    struct tally tally = {0};
    columns->count = 0;
    columns->has_times = scan_words(&line, SLICE("# Time ")) || scan_time_before_headings(&line);
    if (!take_headings(line, start, columns, &tally))
        return false;
    size_t count = columns->count;
    if (!tally.has_pid || tally.known < 2 || tally.known * 4 < count)
        return false;
    // top translates COMMAND, which is its last column.
    if (columns->tool == TOOL_TOP && !tally.has_text && !tally.is_last_known && count > 0)
        columns->at[count - 1].kind = COLUMN_TEXT;
    return true;
}

bool table_columns_parse(struct cursor line, struct table_columns *out)
{
    if (cursor_left(&line) > MOST_HEADER_BYTES ||
        !(scan_has(line, SLICE("PID")) || scan_has(line, SLICE("TGID"))))
        return false;
    struct table_columns columns = {0};
    if (!read_header(line, &columns))
        return false;
    *out = columns;
    return true;
}
