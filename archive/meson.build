archive_sources = files(
  'decompressor.c',
  'folder.c',
  'gather.c',
  'path.c',
  'spool.c',
  'unpacker.c',
  'ustar.c',
)

archive_deps = [base_dep, parsers_dep, libarchive, libz, libzstd, libfts]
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
