// The tables of processes that ps, top and pidstat print, by procps, busybox, toybox and Android.
#pragma once

#include "parsers/logs/log_time.h"
#include "parsers/logs/table_columns.h"

// `*time` is zeroed unless the row has one.
/*@ requires sound(line);
    assigns *row, *time; */
bool table_row_parse(struct cursor line, const struct table_columns *columns,
                     struct process_row *row, struct log_time *time);

// A row that grep has parted from its header: one of `ps aux`, or of top's usual columns.
/*@ requires sound(line);
    assigns *row; */
bool table_lone_row_parse(struct cursor line, struct process_row *row);
