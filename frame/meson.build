frame_sources = files(
  'boot.c',
  'commits.c',
  'file_id.c',
  'file_kinds.c',
  'file_tree.c',
  'frame.c',
  'tee.c',
)

frame_deps = [base_dep, parsers_dep, libxxhash]
frame_dep = declare_dependency(
  link_with: static_library(
    'frame',
    frame_sources,
    include_directories: root_include,
    dependencies: frame_deps,
  ),
  include_directories: root_include,
  dependencies: frame_deps,
)
