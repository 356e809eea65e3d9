// Home-made logs of ps, top and the files of /proc.

#include "parsers/logs/command_name.h"
#include "parsers/logs/process_row.h"
#include "parsers/logs/sample_line.h"
#include "parsers/logs/table_columns.h"
#include "parsers/logs/table_rows.h"
#include "parsers/logs/table_size.h"
#include "parsers/logs/top_summary.h"
#include "scripts/proof/eva/driver.h"

static void drive_rows(void)
{
    ANY(struct table_columns, columns);
    SETS_IF_TRUE(
        struct {
            struct process_row row;
            struct log_time time;
        },
        table_row_parse(any_cursor(), &columns, &out.row, &out.time));
    SETS_IF_TRUE(struct process_row, table_lone_row_parse(any_cursor(), &out));

    ANY(struct process_row, row);
    row.name = row.command = any_text();
    process_row_set(&row, (unsigned)any, (int64_t)any);
    SET(row);
}

int main(void)
{
    drive_rows();

    ANY(struct sample_scanner, scanner);
    SETS_IF_TRUE(struct sample_line, (sample_line_parse(&scanner, any_cursor(), &out), true));
    SET(scanner);
    SETS_IF_TRUE(struct table_columns, table_columns_parse(any_cursor(), &out));
    SETS_IF_TRUE(struct top_memory, top_memory_parse(any_cursor(), &out));
}
