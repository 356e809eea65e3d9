history_sources = files(
  'frequency_use.c',
  'history.c',
  'kills.c',
  'leak/floor.c',
  'leak/noise.c',
  'leak/steps.c',
  'leak/trend.c',
  'leak/verdict.c',
  'machine.c',
  'mapping_log.c',
  'mapping_sizes.c',
  'process.c',
  'process_index.c',
  'series.c',
)

history_deps = [engine_dep, libm]
history_dep = declare_dependency(
  link_with: static_library(
    'history',
    history_sources,
    include_directories: root_include,
    dependencies: history_deps,
  ),
  include_directories: root_include,
  dependencies: history_deps,
)
