parsers_sources = files(
  'cgroup_memory.c', 'measured.c', 'mountinfo.c', 'sockstat.c',
  'cgroup.c', 'cmdline.c', 'cursor.c', 'error_text.c', 'fdinfo.c', 'io.c', 'machine.c', 'scalar.c',
  'smaps.c', 'stat.c', 'statm.c', 'status.c', 'time_in_state.c',
)
subdir('ftrace')
subdir('logs')

parsers_deps = []
parsers_dep = declare_dependency(
  link_with: static_library(
    'parsers',
    parsers_sources + ftrace_parsers_sources + log_parsers_sources,
    include_directories: root_include,
    dependencies: parsers_deps,
  ),
  include_directories: root_include,
  dependencies: parsers_deps,
)
