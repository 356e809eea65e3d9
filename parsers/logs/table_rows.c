#include "parsers/logs/table_rows.h"

#include "parsers/logs/command_name.h"
#include "parsers/logs/scan.h"

#define MOST_HEADER_BYTES 2048
#define MOST_TIME_WORDS 7
#define MOST_NAME_WORDS 8

static const struct heading {
    const char *words;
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

static const struct heading *heading_of(struct slice word)
{
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        if (scan_is_one_of(word, slice_of(headings[i].words)))
            return &headings[i];
    return NULL;
}

// toybox marks the column that it sorts by as S[%CPU], and busybox as PID^^^VSZ^.
static bool is_between_headings(int byte)
{
    return byte == ' ' || byte == '\t' || byte == '[' || byte == ']' || byte == '^';
}

static bool scan_heading(struct cursor *c, struct cursor *word)
{
    while (is_between_headings(cursor_peek(c)))
        cursor_skip(c, 1);
    *word = *c;
    while (!cursor_at_end(c) && !is_between_headings(cursor_peek(c)))
        cursor_skip(c, 1);
    word->end = c->at;
    return !cursor_at_end(word);
}

// Up to the word for which `starts` holds, if what comes before it is a time.
static bool scan_time_before(struct cursor *c, bool (*starts)(struct slice), struct log_time *time)
{
    struct cursor ahead = *c;
    struct cursor word;
    for (size_t i = 0; i <= MOST_TIME_WORDS && scan_heading(&ahead, &word); i++) {
        if (!starts(cursor_rest(&word)))
            continue;
        if (i == 0 || !log_time_parse_line((struct cursor){c->data, c->at, word.at}, time))
            return false;
        c->at = word.at;
        return true;
    }
    return false;
}

static bool is_heading(struct slice word)
{
    return heading_of(word) != NULL;
}

static void add_column(struct table_columns *columns, struct slice word, size_t offset)
{
    const struct heading *heading = heading_of(word);
    struct table_column column = {COLUMN_WORD, 0, offset};
    if (heading)
        column = (struct table_column){heading->kind, heading->figure, offset};
    if (column.kind == COLUMN_SIZE || column.kind == COLUMN_COUNT)
        columns->figures |= 1U << column.figure;
    columns->has_threads |= column.kind == COLUMN_THREAD;
    if (scan_is_one_of(word, SLICE("TIME+ VIRT RES %VSZ VSZRW #THR")) && columns->tool == TOOL_PS)
        columns->tool = TOOL_TOP;
    if (scan_is_one_of(word, SLICE("minflt/s Command")))
        columns->tool = TOOL_PIDSTAT;
    columns->at[columns->count++] = column;
    // Android's old ps has no heading over the state.
    if (slice_equals(word, SLICE("PC")))
        columns->at[columns->count++] = (struct table_column){COLUMN_STATE, 0, offset};
}

bool table_columns_parse(struct cursor line, struct table_columns *out)
{
    if (cursor_left(&line) > MOST_HEADER_BYTES ||
        !(scan_has(line, SLICE("PID")) || scan_has(line, SLICE("TGID"))))
        return false;
    size_t start = line.at;
    struct table_columns columns = {0};
    struct log_time time;
    columns.has_times =
        scan_words(&line, SLICE("# Time ")) || scan_time_before(&line, is_heading, &time);
    bool has_pid = false;
    bool has_text = false;
    bool is_last_known = true;
    size_t known = 0;
    for (struct cursor word; scan_heading(&line, &word);) {
        if (columns.count + 2 > TABLE_MAX_COLUMNS || byte_is_digit((char)cursor_peek(&word)) ||
            scan_has(word, SLICE(":")) || scan_has(word, SLICE("=")))
            return false;
        is_last_known = is_heading(cursor_rest(&word));
        known += is_last_known;
        has_pid |= scan_is_one_of(cursor_rest(&word), SLICE("PID TGID"));
        add_column(&columns, cursor_rest(&word), word.at - start);
        has_text |= columns.at[columns.count - 1].kind == COLUMN_TEXT;
    }
    if (!has_pid || known < 2 || known * 4 < columns.count)
        return false;
    // top translates COMMAND, which is its last column.
    if (columns.tool == TOOL_TOP && !has_text && !is_last_known)
        columns.at[columns.count - 1].kind = COLUMN_TEXT;
    *out = columns;
    return true;
}

bool table_size_scan(struct cursor *c, uint64_t unit_kb, uint64_t *kb)
{
    struct cursor ahead = *c;
    uint64_t whole;
    uint64_t thousandths = 0;
    if (!cursor_unsigned(&ahead, SCAN_MAX_KB, &whole))
        return false;
    if (cursor_char(&ahead, '.') || cursor_char(&ahead, ',')) {
        if (!byte_is_digit((char)cursor_peek(&ahead)))
            return false;
        for (uint64_t place = 100; byte_is_digit((char)cursor_peek(&ahead)); place /= 10) {
            thousandths += place * (uint64_t)(cursor_peek(&ahead) - '0');
            cursor_skip(&ahead, 1);
        }
    }
    static const char small[] = "kmgtp";
    static const char capital[] = "KMGTP";
    for (unsigned i = 0; i < sizeof small - 1; i++) {
        if (cursor_char(&ahead, small[i]) || cursor_char(&ahead, capital[i])) {
            unit_kb = BIT(10 * i);
            break;
        }
    }
    if (unit_kb == 0 || unit_kb > BIT(50) || whole >= SCAN_MAX_KB / unit_kb)
        return false;
    *kb = whole * unit_kb + (thousandths * unit_kb + 500) / 1000;
    if (cursor_char(&ahead, 'B'))
        *kb /= KIB;
    *c = ahead;
    return true;
}

// What has been read of one row.
struct reading {
    struct process_row row;
    struct slice texts[2];
    size_t text_count;
    int64_t shared_kb;
};

// top ends a number that does not fit with a plus, and ps prints a dash for one that it lacks.
static bool take_size(struct cursor word, int64_t *size_kb)
{
    uint64_t kb = 0;
    bool is_number = table_size_scan(&word, 1, &kb);
    *size_kb = is_number && cursor_at_end(&word) ? (int64_t)kb : -1;
    if (is_number)
        return cursor_at_end(&word) || cursor_last_char(&word, '+');
    return scan_is_one_of(cursor_rest(&word), SLICE("- ?")) ||
           (byte_is_digit((char)cursor_peek(&word)) && cursor_last_char(&word, '+'));
}

static bool take_word(struct slice text, const struct table_column *column, struct reading *reading)
{
    struct cursor word = cursor_of(text);
    struct process_row *row = &reading->row;
    int64_t value;
    switch (column->kind) {
    case COLUMN_PID:
        // Where there are both, they are the same.
        return scan_pid(&word, &row->pid) && cursor_at_end(&word) && row->pid > 0;
    case COLUMN_COUNT:
        if (cursor_signed(&word, INT32_MIN, UINT32_MAX, &value) && cursor_at_end(&word))
            process_row_set(row, column->figure, value);
        return true;
    case COLUMN_SIZE:
        if (!take_size(word, &value))
            return false;
        if (value >= 0)
            process_row_set(row, column->figure, value);
        return true;
    case COLUMN_SHARED:
        return take_size(word, &reading->shared_kb);
    case COLUMN_PERCENT:
        return byte_is_digit((char)cursor_peek(&word)) || cursor_peek(&word) == '-';
    case COLUMN_STATE:
        return cursor_letter(&word, &row->state) || cursor_char(&word, '?');
    default:
        return true;
    }
}

static bool scan_word(struct cursor *c, struct slice *word)
{
    cursor_blanks(c);
    return cursor_word(c, word);
}

// 10:05, Dec26, "Dec 26", or "Sat Dec 26 10:05:38 2026" in any language.
static size_t words_of_start(struct cursor c)
{
    struct slice words[5];
    size_t count = 0;
    while (count < COUNT_OF(words) && scan_word(&c, &words[count]))
        count++;
    if (count < 2 || byte_is_digit(words[0].data[0]) ||
        byte_is_digit(words[0].data[words[0].size - 1]))
        return 1;
    if (count == 5 && words[3].size == 8 && words[3].data[2] == ':' && words[4].size == 4 &&
        !byte_is_digit(words[1].data[0]))
        return 5;
    return words[1].size <= 2 && byte_is_digit(words[1].data[0]) ? 2 : 1;
}

// Takes columns from `*index` up to one of text.
static bool take_fixed(struct cursor *c, const struct table_columns *columns, size_t *index,
                       struct reading *reading)
{
    for (; *index < columns->count && columns->at[*index].kind != COLUMN_TEXT; ++*index) {
        const struct table_column *column = &columns->at[*index];
        struct slice word;
        struct cursor ahead = *c;
        // Android leaves it blank where it cannot tell.
        if (column->kind == COLUMN_POLICY &&
            !(scan_word(&ahead, &word) &&
              scan_is_one_of(word, SLICE("fg bg ta un unk aa as rs rt er"))))
            continue;
        for (size_t i = column->kind == COLUMN_STARTED ? words_of_start(*c) : 1; i > 1; i--)
            scan_word(c, &word);
        if (!scan_word(c, &word) || !take_word(word, column, reading))
            return false;
        // busybox's states have blanks inside: "S <", "R N".
        ahead = *c;
        if (column->kind == COLUMN_STATE && scan_word(&ahead, &word) &&
            scan_is_one_of(word, SLICE("< N")))
            *c = ahead;
    }
    return true;
}

// Where the last `count` words begin.
static size_t start_of_last_words(struct cursor c, size_t count)
{
    struct slice rest = cursor_rest(&c);
    size_t size = rest.size;
    for (; count > 0; count--) {
        while (size > 0 && byte_is_blank(rest.data[size - 1]))
            size--;
        while (size > 0 && !byte_is_blank(rest.data[size - 1]))
            size--;
    }
    return c.at + size;
}

// The last column of text has all that those after it leave. A start time there may be longer
// than one word.
static bool take_last_text(struct cursor *c, const struct table_columns *columns, size_t index,
                           struct reading *reading, struct cursor *text)
{
    size_t after = columns->count - index - 1;
    bool has_start = false;
    for (size_t i = index + 1; i < columns->count; i++)
        has_start |= columns->at[i].kind == COLUMN_STARTED;
    for (size_t more = has_start ? 5 : 1; more > 0; more--) {
        *text = (struct cursor){c->data, c->at, start_of_last_words(*c, after + more - 1)};
        struct cursor rest = {c->data, text->end, c->end};
        size_t next = index + 1;
        if (!cursor_only_space(text) && take_fixed(&rest, columns, &next, reading) &&
            cursor_only_space(&rest)) {
            *c = rest;
            return true;
        }
    }
    return false;
}

// An earlier one ends under the next heading if that is text too, else where what follows fits.
static bool take_inner_text(struct cursor *c, const struct table_columns *columns, size_t *index,
                            size_t line_start, struct reading *reading, struct cursor *text)
{
    const struct table_column *following = &columns->at[*index + 1];
    size_t aligned = line_start + following->offset;
    *text = *c;
    if (following->kind == COLUMN_TEXT && aligned > c->at + 1 && aligned < c->end &&
        byte_is_blank(c->data[aligned - 1]) && !byte_is_blank(c->data[aligned])) {
        c->at = text->end = aligned;
        ++*index;
        return true;
    }
    struct slice word;
    for (size_t words = 0; words < MOST_NAME_WORDS && scan_word(c, &word); words++) {
        struct cursor rest = *c;
        size_t next = *index + 1;
        text->end = c->at;
        if (take_fixed(&rest, columns, &next, reading)) {
            *c = rest;
            *index = next;
            return true;
        }
    }
    return false;
}

static bool take_columns(struct cursor c, const struct table_columns *columns, size_t line_start,
                         struct reading *reading)
{
    size_t index = 0;
    if (!take_fixed(&c, columns, &index, reading))
        return false;
    while (index < columns->count) {
        bool is_last = true;
        for (size_t i = index + 1; i < columns->count; i++)
            is_last &= columns->at[i].kind != COLUMN_TEXT;
        struct cursor text;
        if (is_last ? !take_last_text(&c, columns, index, reading, &text)
                    : !take_inner_text(&c, columns, &index, line_start, reading, &text))
            return false;
        if (reading->text_count < COUNT_OF(reading->texts))
            reading->texts[reading->text_count++] = scan_trimmed(text);
        if (is_last)
            break;
    }
    return cursor_only_space(&c);
}

static void finish(struct reading *reading, enum table_tool tool)
{
    struct process_row *row = &reading->row;
    int64_t rss_kb = row->values[ROW_RSS];
    if (reading->shared_kb >= 0 && (row->present & BIT(ROW_RSS)) && !(row->present & BIT(ROW_ANON)))
        process_row_set(row, ROW_ANON, rss_kb - MIN(rss_kb, reading->shared_kb));
    size_t longer = reading->texts[1].size >= reading->texts[0].size && reading->text_count == 2;
    if (reading->text_count > 0)
        command_name_take(reading->texts[longer], tool != TOOL_PS, row);
    if (reading->text_count == 2) {
        struct process_row named = *row;
        command_name_take(reading->texts[!longer], true, &named);
        row->name = named.name;
    }
    // As in /proc, where a task without an address space has no sizes.
    if (row->is_kthread || (row->state == 'Z' && rss_kb == 0))
        row->present &= (uint32_t)BIT(ROW_VIRT) - 1;
}

// The time has as many words as leave a row, which is tried from the longest on: a year could
// pass for a pid.
static bool take_timed_columns(struct cursor line, const struct table_columns *columns,
                               struct reading *reading, struct log_time *time)
{
    size_t ends[MOST_TIME_WORDS];
    size_t count = 0;
    struct cursor ahead = line;
    struct log_time last = {0};
    for (struct slice word; count < MOST_TIME_WORDS && scan_word(&ahead, &word); count++)
        ends[count] = ahead.at;
    size_t end = 0;
    for (size_t i = 0; i < count; i++) {
        struct log_time found = {0};
        bool is_time = log_time_parse_line((struct cursor){line.data, line.at, ends[i]}, &found);
        // A word belongs to the time if it changes it, or is the AM that does not.
        struct slice word =
            scan_trimmed((struct cursor){line.data, i ? ends[i - 1] : line.at, ends[i]});
        if (is_time &&
            (end == 0 || found.clock_ns != last.clock_ns || found.has_zone != last.has_zone ||
             found.year != last.year || scan_is_one_of(word, SLICE("AM PM am pm")))) {
            end = ends[i];
            last = found;
        }
    }
    *time = last;
    return end > 0 &&
           take_columns((struct cursor){line.data, end, line.end}, columns, line.at, reading);
}

bool table_row_parse(struct cursor line, const struct table_columns *columns,
                     struct process_row *row, struct log_time *time)
{
    struct reading reading = {.shared_kb = -1};
    struct log_time found = {0};
    if (columns->has_times ? !take_timed_columns(line, columns, &reading, &found)
                           : !take_columns(line, columns, line.at, &reading))
        return false;
    if (reading.row.pid == 0)
        return false;
    finish(&reading, columns->tool);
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

static const struct {
    size_t time_word; // its place; no other table has a CPU time there
    struct table_columns columns;
} usual_tables[] = {
    {9,
     {.count = 11,
      .at = {OF(WORD), OF(PID), OF(PERCENT), OF(PERCENT), SIZE_OF(VIRT), SIZE_OF(RSS), OF(WORD),
             OF(STATE), OF(STARTED), OF(WORD), OF(TEXT)}}},
    {10,
     {.count = 12,
      .at = {OF(PID), OF(WORD), OF(WORD), OF(WORD), SIZE_OF(VIRT), SIZE_OF(RSS), OF(SHARED),
             OF(STATE), OF(PERCENT), OF(PERCENT), OF(WORD), OF(TEXT)},
      .tool = TOOL_TOP}},
};

static bool is_cpu_time(struct slice word)
{
    struct cursor c = cursor_of(word);
    uint64_t number;
    return cursor_unsigned(&c, UINT32_MAX, &number) &&
           (cursor_char(&c, ':') || cursor_char(&c, ',')) && byte_is_digit((char)cursor_peek(&c));
}

bool table_lone_row_parse(struct cursor line, struct process_row *row)
{
    struct cursor ahead = line;
    struct slice word;
    struct log_time time;
    for (size_t i = 0, at = 0; i < COUNT_OF(usual_tables); i++) {
        for (; at <= usual_tables[i].time_word; at++)
            if (!scan_word(&ahead, &word))
                return false;
        if (is_cpu_time(word) && table_row_parse(line, &usual_tables[i].columns, row, &time))
            return true;
    }
    return false;
}
