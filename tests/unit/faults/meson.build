# Two variants of the program, made from its own objects, for tests/cli/test_{faults,limits}.py.
program_objects = proctape.extract_all_objects(recursive: false)

wrap_args = []
foreach name : [
  'main', 'malloc', 'calloc', 'realloc', 'strdup', 'archive_read_new', 'archive_write_new',
  'archive_entry_new2', 'XXH3_createState', 'fdopendir',
  'open64', 'openat64', 'opendir', 'mkostemp64', 'mkdirat', 'read', 'pread64', 'readlinkat',
  'readdir64', 'getdents64', 'readlink', 'write', 'fdatasync', 'fsync', 'ftruncate64',
  'mkdir', 'symlinkat', 'fchownat', 'unshare', 'mount', 'umount2', 'fork',
]
  wrap_args += '-Wl,--wrap=' + name
endforeach
# Linked statically, these two have their own allocations failed too. libarchive would crash.
program_variants += executable(
  'proctape_with_faults', 'failing_calls.c', 'fault_server.c',
  objects: program_objects, link_args: wrap_args,
  dependencies: [cc.find_library('zstd', static: true), cc.find_library('z', static: true), cli_deps],
)

# These take the place of their namesakes in the libraries.
program_variants += executable(
  'proctape_with_small_limits',
  '../../../engine/ftrace/tracing.c', '../../../engine/ftrace/tracker.c',
  '../../../engine/process_table.c', '../../../engine/state_files.c',
  '../../../snapshot/read/decoder.c', '../../../snapshot/read/snapshots.c',
  '../../../archive/spool.c', '../../../sampler/sources/cgroup_tree.c',
  '../../../import/kill_logs.c', '../../../import/log_samples.c',
  '../../../import/traces/systrace_json.c', '../../../engine/cgroups.c',
  '../../../sampler/sources/mount_table.c',
  c_args: ['-include', meson.current_source_dir() / 'small_limits.h'],
  objects: program_objects, dependencies: cli_deps,
)
