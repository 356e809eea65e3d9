moment_sources = files(
  'extent.c',
  'extract.c',
  'filter.c',
  'filtered_changes.c',
  'landmarks.c',
  'moment.c',
  'narrowing.c',
  'new_file.c',
  'proc_view.c',
  'first_pass.c',
  'time_resolve.c',
  'time_spec.c',
  'window.c',
  'window_frames.c',
)

moment_deps = [import_dep, engine_dep, history_dep]
moment_dep = declare_dependency(
  link_with: static_library(
    'moment',
    moment_sources,
    include_directories: root_include,
    dependencies: moment_deps,
  ),
  include_directories: root_include,
  dependencies: moment_deps,
)
