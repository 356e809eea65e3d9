#include "parsers/logs/oom_tasks.h"

#include "parsers/logs/oom_figures.h"
#include "parsers/logs/scan.h"

#define FIXED_COLUMNS 4 // uid tgid total_vm rss, in every kernel
#define LEAST_COLUMNS 6
#define LEAST_TABLE_BYTES 4096

static const char *const column_names[OOM_TASK_OTHER] = {
    "uid",       "tgid",     "total_vm",       "rss",           "rss_anon", "rss_file",
    "rss_shmem", "swapents", "pgtables_bytes", "oom_score_adj",
};

bool oom_columns_parse(struct cursor line, struct oom_columns *out)
{
    struct oom_columns columns = {0};
    if (!scan_words(&line, SLICE("[ pid ] uid ")))
        return false;
    columns.at[columns.count++] = OOM_TASK_UID;
    for (struct slice word; cursor_word(&line, &word); cursor_blanks(&line)) {
        if (slice_equals(word, SLICE("name")) && columns.count >= FIXED_COLUMNS) {
            *out = columns;
            return true;
        }
        if (columns.count == OOM_MAX_COLUMNS)
            break;
        enum oom_column column = 0;
        while (column < OOM_TASK_OTHER && !slice_equals(word, slice_of(column_names[column])))
            column++;
        columns.at[columns.count++] = column;
    }
    return false;
}

// With three more numbers, they are `cpu oom_adj oom_score_adj`, or page tables in pages or in
// bytes before `swapents oom_score_adj`.
static struct oom_columns guess_columns(const int64_t *numbers, size_t count)
{
    struct oom_columns columns = {count,
                                  {OOM_TASK_UID, OOM_TASK_TGID, OOM_TASK_VIRT, OOM_TASK_RSS}};
    for (size_t i = FIXED_COLUMNS; i < count; i++)
        columns.at[i] = OOM_TASK_OTHER;
    int64_t tables = numbers[count - 3];
    if (count > LEAST_COLUMNS && tables >= LEAST_TABLE_BYTES && tables % (int64_t)KIB == 0) {
        columns.at[count - 3] = OOM_TASK_PAGE_TABLES;
        columns.at[count - 2] = OOM_TASK_SWAP;
        columns.at[count - 1] = OOM_TASK_SCORE_ADJ;
    }
    return columns;
}

// A number with a word after it; the last word is the name, even if it is all digits.
static bool scan_column(struct cursor *line, int64_t *value)
{
    struct cursor ahead = *line;
    if (!cursor_signed(&ahead, INT32_MIN, (int64_t)OOM_MAX_AMOUNT, value) ||
        !cursor_blanks(&ahead) || cursor_at_end(&ahead))
        return false;
    *line = ahead;
    return true;
}

bool oom_task_parse(struct cursor line, const struct oom_columns *columns, uint64_t page_bytes,
                    struct oom_task *out)
{
    int32_t tid;
    if (!cursor_char(&line, '['))
        return false;
    cursor_blanks(&line);
    if (!scan_pid(&line, &tid) || !scan_words(&line, SLICE("] ")))
        return false;
    int64_t numbers[OOM_MAX_COLUMNS];
    size_t count = 0;
    while (count < (columns->count ? columns->count : OOM_MAX_COLUMNS) &&
           scan_column(&line, &numbers[count]))
        count++;
    if (count < (columns->count ? columns->count : LEAST_COLUMNS))
        return false;

    struct oom_columns known = columns->count ? *columns : guess_columns(numbers, count);
    struct oom_task task = {.name = scan_trimmed(line)};
    for (size_t i = 0; i < count; i++) {
        enum oom_column column = known.at[i];
        bool in_pages = column >= OOM_TASK_VIRT && column <= OOM_TASK_SWAP;
        if (column == OOM_TASK_OTHER || (numbers[i] < 0 && column != OOM_TASK_SCORE_ADJ))
            continue;
        if (!__builtin_mul_overflow(numbers[i], in_pages ? MAX(page_bytes, 1) : 1,
                                    &task.values[column]))
            task.present |= 1U << column;
    }
    int64_t tgid = task.values[OOM_TASK_TGID];
    if (tgid < 1 || tgid > INT32_MAX)
        return false;
    task.pid = (int32_t)tgid;
    task.is_thread = tid != task.pid;
    *out = task;
    return true;
}
