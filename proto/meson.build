subdir('ftrace')

generated = custom_target(
  'schema',
  input: ['trace.proto', 'ftrace/ftrace.proto'],
  output: ['trace.pb-c.c', 'ftrace.pb-c.c', 'trace.pb-c.h', 'ftrace.pb-c.h'],
  command: [
    find_program('protoc', native: true), '--c_out=@OUTDIR@',
    '--plugin=protoc-gen-c=' + find_program('protoc-gen-c', native: true).full_path(),
    '-I' + meson.current_source_dir() / 'ftrace', '-I' + meson.current_source_dir(),
    'trace.proto', 'ftrace.proto',
  ],
)
schema_dep = declare_dependency(
  sources: [generated[2], generated[3]],
  include_directories: include_directories('.'),
  dependencies: libprotobuf_c,
)

proto_sources = files(
  'arena.c', 'encoder.c', 'mappings.c', 'packet.c', 'perfetto.c', 'process_stats.c',
  'process_tree.c', 'system.c', 'tracks.c', 'endings.c', 'incidents.c', 'subjects.c',
)

proto_deps = [engine_dep, schema_dep]
proto_dep = declare_dependency(
  link_with: static_library(
    'proto',
    proto_sources + ftrace_proto_sources, generated[0], generated[1],
    include_directories: root_include,
    dependencies: proto_deps,
  ),
  include_directories: root_include,
  dependencies: proto_deps,
)
