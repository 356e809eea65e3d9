#include "parsers/stat.h"

static const struct {
    const char *name; // NULL for a column that is only checked to be a number
    bool is_signed;
} wanted[STAT_EXIT_CODE + 1] = {
    [STAT_PPID] = {"ppid", true},
    [STAT_FLAGS] = {"flags", false},
    [STAT_MINFLT] = {"minflt", false},
    [STAT_MAJFLT] = {"majflt", false},
    [STAT_UTIME] = {"utime", false},
    [STAT_STIME] = {"stime", false},
    [STAT_NUM_THREADS] = {"num_threads", true},
    [STAT_STARTTIME] = {"starttime", false},
    [STAT_VSIZE] = {"vsize", false},
    [STAT_RSS] = {"rss", true},
    [STAT_STARTCODE] = {"startcode", false},
    [STAT_ENDCODE] = {"endcode", false},
    [STAT_STARTSTACK] = {"startstack", false},
    [STAT_ARG_START] = {"arg_start", false},
    [STAT_ARG_END] = {"arg_end", false},
};

struct columns {
    unsigned count;
    uint64_t plain[STAT_EXIT_CODE + 1];
    int64_t with_sign[STAT_EXIT_CODE + 1];
};

/*@ assigns \nothing; */
static const char *column_name(unsigned column)
{
    return column <= STAT_EXIT_CODE && wanted[column].name ? wanted[column].name : "column";
}

// The kernels' lines end in columns that we do not want, so these need no final newline.
/*@ assigns \nothing; */
static bool may_be_last(unsigned column)
{
    return column == 39 || column == 41 || column == 42 || column == 44 || column == 47 ||
           column >= STAT_EXIT_CODE;
}

/*@ requires sound(*line) && columns->count <= STAT_EXIT_CODE;
    assigns line->at, *columns;
    ensures advanced(\old(*line), *line) && columns->count == \old(columns->count); */
static bool read_column(struct cursor *line, struct columns *columns)
{
    unsigned column = columns->count;
    if (wanted[column].is_signed)
        return cursor_signed(line, INT64_MIN, INT64_MAX, &columns->with_sign[column]);
    if (!wanted[column].name)
        cursor_char(line, '-');
    return cursor_unsigned(line, UINT64_MAX, &columns->plain[column]);
}

// Columns past the last that we know are left unread.
/*@ requires sound(*line) && columns->count <= STAT_EXIT_CODE;
    assigns line->at, *columns, *error; */
static int read_columns(struct cursor *line, size_t input_size, struct columns *columns,
                        struct parse_error *error)
{
    /*@ loop invariant sound(*line) && columns->count <= STAT_EXIT_CODE;
        loop assigns line->at, *columns;
        loop variant STAT_EXIT_CODE - columns->count; */
    while (cursor_blanks(line) && !cursor_at_end(line)) {
        if (columns->count == STAT_EXIT_CODE)
            return 0;
        columns->count++;
        if (!read_column(line, columns))
            return cursor_fail(line, column_name(columns->count), error);
    }
    if (!cursor_at_end(line) || (line->at == input_size && !may_be_last(columns->count)))
        return cursor_fail(line, column_name(columns->count), error);
    return columns->count < STAT_RSS ? cursor_fail(line, column_name(columns->count + 1), error)
                                     : 0;
}

int stat_parse(struct slice input, struct proc_stat *out, struct parse_error *error)
{
    struct cursor c = cursor_text(input, 0);
    int64_t pid;
    cursor_space(&c);
    if (!cursor_signed(&c, 0, INT32_MAX, &pid))
        return cursor_fail(&c, "pid", error);

    // The name may hold anything, newlines and parentheses too, but no later column holds a ')'.
    struct cursor name;
    cursor_blanks(&c);
    if (!cursor_char(&c, '(') || !cursor_until_last(&c, ')', &name))
        return cursor_fail(&c, "name", error);

    struct cursor line;
    char state;
    if (!cursor_blanks(&c) || !cursor_letter(&c, &state))
        return cursor_fail(&c, "state", error);
    if (!cursor_line(&c, &line))
        return cursor_fail(&c, "ppid", error);

    struct columns columns = {.count = STAT_STATE};
    if (read_columns(&line, input.size, &columns, error) < 0)
        return -EINVAL;
    *out = (struct proc_stat){
        .name = cursor_rest(&name),
        .state = state,
        .columns = columns.count,
        .pid = pid,
        .ppid = columns.with_sign[STAT_PPID],
        .flags = columns.plain[STAT_FLAGS],
        .minor_faults = columns.plain[STAT_MINFLT],
        .major_faults = columns.plain[STAT_MAJFLT],
        .utime_ticks = columns.plain[STAT_UTIME],
        .stime_ticks = columns.plain[STAT_STIME],
        .threads = columns.with_sign[STAT_NUM_THREADS],
        .start_ticks = columns.plain[STAT_STARTTIME],
        .vsize_bytes = columns.plain[STAT_VSIZE],
        .rss_pages = columns.with_sign[STAT_RSS],
        .start_code = columns.plain[STAT_STARTCODE],
        .end_code = columns.plain[STAT_ENDCODE],
        .start_stack = columns.plain[STAT_STARTSTACK],
        .arg_start = columns.plain[STAT_ARG_START],
        .arg_end = columns.plain[STAT_ARG_END],
        .exit_code = columns.plain[STAT_EXIT_CODE],
    };
    return 0;
}
