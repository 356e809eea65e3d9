# Opening inputs is all that the library needs of this folder.
inputs_dep = declare_dependency(
  link_with: static_library(
    'inputs', 'classify.c', 'input.c', 'wanted_files.c',
    include_directories: root_include,
    dependencies: snapshot_dep,
  ),
  include_directories: root_include,
  dependencies: snapshot_dep,
)
if not build_program
  subdir_done()
endif

import_sources = files(
  'archived_traces.c',
  'cgroup_trees.c',
  'dates.c',
  'foreign.c',
  'formats.c',
  'import.c',
  'import_file.c',
  'input_play.c',
  'kill_logs.c',
  'kill_order.c',
  'kill_stream.c',
  'listed.c',
  'log_samples.c',
  'page_size.c',
  'page_stream.c',
  'root_order.c',
  'roots.c',
  'sample_clock.c',
  'sample_stream.c',
  'streams.c',
  'text_stream.c',
  'traces/atrace.c',
  'traces/systrace_html.c',
  'traces/systrace_json.c',
  'traces/trace_dat.c',
  'traces/unpacking.c',
  'tree_index.c',
)

import_deps = [inputs_dep, libjansson, libz, libzstd]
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
