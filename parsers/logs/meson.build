log_parsers_sources = files(
  'kill_line.c', 'kill_report.c', 'kill_splitter.c', 'log_line.c', 'log_time.c', 'oom_figures.c',
  'oom_tasks.c', 'pasted.c', 'scan.c', 'signatures.c',
  'command_name.c', 'sample_line.c', 'table_columns.c', 'table_rows.c', 'table_size.c',
  'top_summary.c',
)
