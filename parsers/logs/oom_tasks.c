#include "parsers/logs/oom_tasks.h"

#include "parsers/logs/oom_figures.h"
#include "parsers/logs/scan.h"

#define FIXED_COLUMNS 4 // uid tgid total_vm rss, in every kernel
#define LEAST_COLUMNS 6
#define LEAST_TABLE_BYTES 4096

// The numbers of a row, between the pid and the name.
struct numbers {
    size_t count;
    int64_t at[OOM_MAX_COLUMNS];
};

static const char column_names[OOM_TASK_OTHER][16] = {
    "uid",       "tgid",     "total_vm",       "rss",           "rss_anon", "rss_file",
    "rss_shmem", "swapents", "pgtables_bytes", "oom_score_adj",
};

/*@ requires readable(word);
    assigns \nothing; */
static enum oom_column column_named(struct slice word)
{
    enum oom_column column = 0;
    /*@ loop invariant column <= OOM_TASK_OTHER;
        loop assigns column;
        loop variant OOM_TASK_OTHER - column; */
    while (column < OOM_TASK_OTHER && !slice_equals(word, SLICE_IN(column_names[column])))
        column++;
    return column;
}

bool oom_columns_parse(struct cursor line, struct oom_columns *out)
{
    if (!scan_words(&line, SLICE("[ pid ] uid ")))
        return false;
    struct oom_columns columns = {1, {OOM_TASK_UID}};
    /*@ loop invariant sound(line) && columns.count <= OOM_MAX_COLUMNS;
        loop assigns line.at, word, columns;
        loop variant OOM_MAX_COLUMNS - columns.count; */
    for (struct slice word; cursor_word(&line, &word); cursor_blanks(&line)) {
        if (slice_equals(word, SLICE("name")) && columns.count >= FIXED_COLUMNS) {
            *out = columns;
            return true;
        }
        if (columns.count == OOM_MAX_COLUMNS)
            break;
        columns.at[columns.count++] = column_named(word);
    }
    return false;
}

// With three more numbers, they are `cpu oom_adj oom_score_adj`, or page tables in pages or in
// bytes before `swapents oom_score_adj`.
/*@ requires LEAST_COLUMNS <= numbers->count <= OOM_MAX_COLUMNS;
    assigns \nothing; */
static struct oom_columns guess_columns(const struct numbers *numbers)
{
    size_t count = numbers->count;
    struct oom_columns columns = {count,
                                  {OOM_TASK_UID, OOM_TASK_TGID, OOM_TASK_VIRT, OOM_TASK_RSS}};
    /*@ loop invariant i <= count;
        loop assigns i, columns;
        loop variant count - i; */
    for (size_t i = FIXED_COLUMNS; i < count; i++)
        columns.at[i] = OOM_TASK_OTHER;
    int64_t tables = numbers->at[count - 3];
    if (count > LEAST_COLUMNS && tables >= LEAST_TABLE_BYTES && tables % (int64_t)KIB == 0) {
        columns.at[count - 3] = OOM_TASK_PAGE_TABLES;
        columns.at[count - 2] = OOM_TASK_SWAP;
        columns.at[count - 1] = OOM_TASK_SCORE_ADJ;
    }
    return columns;
}

// A number with a word after it; the last word is the name, even if it is all digits.
/*@ requires sound(*line);
    assigns line->at, *value;
    ensures sound(*line); */
static bool scan_column(struct cursor *line, int64_t *value)
{
    struct cursor ahead = *line;
    if (!cursor_signed(&ahead, INT32_MIN, (int64_t)OOM_MAX_AMOUNT, value) ||
        !cursor_blanks(&ahead) || cursor_at_end(&ahead))
        return false;
    line->at = ahead.at;
    return true;
}

/*@ requires sound(*line) && most <= OOM_MAX_COLUMNS;
    assigns line->at, *numbers;
    ensures sound(*line) && numbers->count <= most; */
static void scan_numbers(struct cursor *line, size_t most, struct numbers *numbers)
{
    size_t count = 0;
    /*@ loop invariant sound(*line) && count <= most;
        loop assigns line->at, value, count, *numbers;
        loop variant most - count; */
    for (int64_t value; count < most && scan_column(line, &value); count++)
        numbers->at[count] = value;
    numbers->count = count;
}

bool oom_pages_to_bytes(int64_t pages, uint64_t page_bytes, int64_t *bytes)
{
    uint64_t product;
    if (pages < 0 || __builtin_mul_overflow((uint64_t)pages, page_bytes, &product) ||
        product > INT64_MAX)
        return false;
    *bytes = (int64_t)product;
    return true;
}

/*@ assigns *task; */
static void take_column(struct oom_task *task, enum oom_column column, int64_t number,
                        uint64_t page_bytes)
{
    if (column >= OOM_TASK_OTHER || (number < 0 && column != OOM_TASK_SCORE_ADJ))
        return;
    bool in_pages = column >= OOM_TASK_VIRT && column <= OOM_TASK_SWAP;
    if (in_pages && !oom_pages_to_bytes(number, MAX(page_bytes, 1), &number))
        return;
    task->values[column] = number;
    task->present |= 1U << column;
}

// What follows the pid's brackets.
/*@ requires sound(line) && columns->count <= OOM_MAX_COLUMNS;
    assigns *task; */
static bool read_row(struct cursor line, const struct oom_columns *columns, uint64_t page_bytes,
                     struct oom_task *task)
{
    struct numbers numbers = {0};
    scan_numbers(&line, columns->count ? columns->count : OOM_MAX_COLUMNS, &numbers);
    if (numbers.count < (columns->count ? columns->count : LEAST_COLUMNS))
        return false;
    struct oom_columns known = columns->count ? *columns : guess_columns(&numbers);
    *task = (struct oom_task){.name = scan_trimmed(line)};
    /*@ loop invariant i <= numbers.count;
        loop assigns i, *task;
        loop variant numbers.count - i; */
    for (size_t i = 0; i < numbers.count; i++)
        take_column(task, known.at[i], numbers.at[i], page_bytes);
    return true;
}

bool oom_task_parse(struct cursor line, const struct oom_columns *columns, uint64_t page_bytes,
                    struct oom_task *out)
{
    int32_t tid;
    struct oom_task task;
    if (!cursor_char(&line, '['))
        return false;
    cursor_blanks(&line);
    if (!scan_pid(&line, &tid) || !scan_words(&line, SLICE("] ")) ||
        !read_row(line, columns, page_bytes, &task))
        return false;
    int64_t tgid = task.values[OOM_TASK_TGID];
    if (tgid < 1 || tgid > INT32_MAX)
        return false;
    task.pid = (int32_t)tgid;
    task.is_thread = tid != task.pid;
    *out = task;
    return true;
}
