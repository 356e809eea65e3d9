ftrace_engine_sources = files(
  'catalog.c', 'task_table.c', 'demands.c', 'task_names.c', 'dispatch.c', 'kills.c', 'rss.c', 'streams.c',
  'timeline.c', 'tracing.c', 'tracker.c',
)
