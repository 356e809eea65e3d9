archive_sources = files(
  'decompressor.c',
  'folder.c',
  'gather.c',
  'path.c',
  'read_context.c',
  'spool.c',
  'unpacker.c',
)

archive_deps = [frame_dep, libarchive, libz, libzstd, libxxhash]
archive_dep = declare_dependency(
  link_with: static_library(
    'archive',
    archive_sources,
    include_directories: root_include,
    dependencies: archive_deps,
  ),
  include_directories: root_include,
  dependencies: archive_deps,
)
