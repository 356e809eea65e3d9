subdir('ftrace')

engine_sources = files(
  'cgroup_figures.c', 'cgroups.c', 'engine.c', 'frequencies.c', 'gap.c', 'kernel_log.c', 'kill.c',
  'machine.c', 'machine_lines.c', 'metrics.c', 'number_files.c', 'process_commit.c',
  'process_table.c', 'selection.c', 'sink_tee.c', 'sources/measured.c', 'sources/open_files.c',
  'state_figures.c', 'state_files.c', 'state_identity.c', 'state_metrics.c', 'subjects.c',
  'task_parse.c', 'time_cache.c',
)

engine_deps = [frame_dep, libxxhash]
engine_dep = declare_dependency(
  link_with: static_library(
    'engine',
    engine_sources + ftrace_engine_sources,
    include_directories: root_include,
    dependencies: engine_deps,
  ),
  include_directories: root_include,
  dependencies: engine_deps,
)
