import_sources = files(
  'cgroup_trees.c',
  'classify.c',
  'dates.c',
  'foreign.c',
  'formats.c',
  'import.c',
  'import_file.c',
  'input.c',
  'kill_logs.c',
  'kill_order.c',
  'kill_stream.c',
  'listed.c',
  'page_size.c',
  'page_stream.c',
  'root_order.c',
  'roots.c',
  'streams.c',
  'text_stream.c',
  'traces/atrace.c',
  'traces/systrace_html.c',
  'traces/systrace_json.c',
  'traces/trace_dat.c',
  'traces/unpacking.c',
  'tree_index.c',
  'wanted_files.c',
)

import_deps = [snapshot_dep, libjansson, libz, libzstd]
import_dep = declare_dependency(
  link_with: static_library(
    'import',
    import_sources,
    include_directories: root_include,
    dependencies: import_deps,
  ),
  include_directories: root_include,
  dependencies: import_deps,
)
