ftrace_parsers_sources = files(
  'cpu_stats.c', 'event_types.c', 'format.c', 'marker.c', 'page.c', 'record.c', 'rss_stat.c',
  'saved.c', 'systrace.c', 'task_state.c', 'text_body.c', 'text_ending.c', 'text_header.c',
  'text_report.c', 'text_syscall.c', 'text_trace.c', 'trace_dat.c',
)
