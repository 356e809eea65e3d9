export_sources = files(
  'atrace_json.c',
  'counter_rows.c',
  'csv.c',
  'ftrace_json.c',
  'json.c', 'json_quote.c',
  'subjects_json.c',
  'json_lines.c',
  'parsed/ftrace_files.c',
  'parsed/machine_files.c',
  'parsed/parsed.c',
  'parsed/process_files.c',
)

export_deps = [engine_dep, libjansson, libm]
export_dep = declare_dependency(
  link_with: static_library(
    'export',
    export_sources,
    include_directories: root_include,
    dependencies: export_deps,
  ),
  include_directories: root_include,
  dependencies: export_deps,
)
