#include "report/top/columns.h"

#include "history/amount.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define MILLION 1e6

const struct column_info column_table[COLUMN_COUNT] = {
    [COLUMN_PID] = {"pid", "PID", 7, CELL_NUMBER, FIELD_PID, .rank = 1, .ascends = true},
    [COLUMN_PROCESSES] = {"processes", "PROCS", 6, CELL_MEMBERS, FIELD_PID, .rank = 4,
                          .sums = true},
    [COLUMN_UID] = {"uid", "UID", 6, CELL_NUMBER, FIELD_UID, .rank = 12, .ascends = true},
    [COLUMN_STATE] = {"state", "S", 2, CELL_LETTER, FIELD_STATE, .rank = 8, .ascends = true},
    [COLUMN_CPU] = {"cpu", "%CPU", 6, CELL_TIME_SHARE, FIELD_CPU_NS, .rank = 2, .sums = true},
    [COLUMN_MEMORY] = {"memory", "RSS", 7, CELL_SIZE, FIELD_MEMORY, .rank = 0},
    [COLUMN_GROWTH] = {"growth", "GROWTH", 8, CELL_SIZE_CHANGE, FIELD_MEMORY, .rank = 5},
    [COLUMN_LIMIT] = {"limit", "LIMIT", 7, CELL_SIZE, FIELD_LIMIT, .rank = 3},
    [COLUMN_STALLED] = {"stalled", "%STALL", 7, CELL_TIME_SHARE, FIELD_STALLED_NS, .rank = 7},
    [COLUMN_ANON] = {"anon", "ANON", 7, CELL_SIZE, FIELD_ANON, .rank = 13},
    [COLUMN_PSS] = {"pss", "PSS", 7, CELL_SIZE, FIELD_PSS, .rank = 9},
    [COLUMN_SWAP] = {"swap", "SWAP", 7, CELL_SIZE, FIELD_SWAP, .rank = 6},
    [COLUMN_THREADS] = {"threads", "THR", 4, CELL_NUMBER, FIELD_THREADS, .rank = 11, .sums = true},
    [COLUMN_FDS] = {"fds", "FDS", 5, CELL_NUMBER, FIELD_FDS, .rank = 10, .sums = true},
    [COLUMN_NAME] = {"name", "COMMAND", 0, CELL_NAME, FIELD_KIND, .rank = 0, .ascends = true},
};

int64_t column_value(enum column column, const struct instant *instant, const struct row *row)
{
    const struct column_info *info = &column_table[column];
    int64_t value = row->fields[info->field];
    uint64_t interval_ns = instant->ts_ns - instant->previous_ns;
    switch (info->type) {
    case CELL_MEMBERS:
        return row->fields[FIELD_KIND] == ROW_PROCESS ? 1 : 0;
    case CELL_SIZE_CHANGE:
        return instant_change(instant, row, info->field, &value) ? value : CELL_UNKNOWN;
    case CELL_TIME_SHARE:
        if (!instant_change(instant, row, info->field, &value) || value < 0 || interval_ns == 0)
            return CELL_UNKNOWN;
        return amount_round(MILLION * (double)value / (double)interval_ns);
    default:
        return value == ROW_UNKNOWN ? CELL_UNKNOWN : value;
    }
}

// 512K, 76.0M, 1.2G
static struct cell format_size(const char *sign, int64_t bytes)
{
    static const char units[] = "KMGTPE";
    struct cell cell = {"0"};
    double amount = fabs((double)bytes) / KIB;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 2 < sizeof units; unit++)
        amount /= 1024;
    if (bytes != 0)
        snprintf(cell.text, sizeof cell.text, "%s%.*f%c", sign, unit > 0, amount, units[unit]);
    return cell;
}

struct cell column_format(enum column column, int64_t value)
{
    enum cell_type type = column_table[column].type;
    struct cell cell = {"-"};
    if (value == CELL_UNKNOWN)
        return cell;
    if (type == CELL_SIZE || type == CELL_SIZE_CHANGE)
        return format_size(type == CELL_SIZE ? "" : value < 0 ? "-" : "+", value);
    if (type == CELL_TIME_SHARE)
        snprintf(cell.text, sizeof cell.text, "%.1f", 100 * (double)value / MILLION);
    else if (type == CELL_LETTER)
        cell.text[0] = (char)value;
    else
        snprintf(cell.text, sizeof cell.text, "%" PRId64, value);
    return cell;
}
