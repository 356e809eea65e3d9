// The tables of the text report.
#pragma once

#include "report/screen.h"
#include "report/summary/summary.h"
#include "report/words.h"

struct sheet {
    struct screen *screen;
    const struct summary *summary;
    const struct history *history;
    size_t rows;         // in each table
    size_t trouble_rows; // kills and leaks get more
};

void sheet_show_kills(const struct sheet *sheet);
void sheet_show_leaks(const struct sheet *sheet);
void sheet_show_peaks(const struct sheet *sheet);
void sheet_show_groups(const struct sheet *sheet);
void sheet_show_cpu_users(const struct sheet *sheet);

// Says how many rows were left out, if any.
void sheet_show_rest(const struct sheet *sheet, uint64_t count);
