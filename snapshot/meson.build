snapshot_sources = files(
  'format/entries.c',
  'format/fields.c',
  'format/layout.c',
  'read/decoder.c',
  'read/entry_order.c',
  'read/opened_input.c',
  'read/read_context.c',
  'read/reader.c',
  'read/seek.c',
  'read/snapshots.c',
  'write/compressor.c',
  'write/segment_probe.c',
  'write/segments.c',
  'write/snapshot_file.c',
  'write/snapshot_output.c',
  'write/writer.c',
)

snapshot_deps = [frame_dep, archive_dep, libxxhash]
snapshot_dep = declare_dependency(
  link_with: static_library(
    'snapshot',
    snapshot_sources,
    include_directories: root_include,
    dependencies: snapshot_deps,
  ),
  include_directories: root_include,
  dependencies: snapshot_deps,
)
