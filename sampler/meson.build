subdir('redact')
subdir('sources')
subdir('tracefs')

sampler_sources = files(
  'arguments.c', 'blocking_read.c', 'change_hints.c',
  'held.c', 'privileges.c', 'read_thread.c', 'time_use.c',
  'descriptors.c', 'examine.c', 'gate.c', 'host.c', 'listing.c', 'machine_files.c', 'moves.c',
  'proc_root.c', 'sampler.c', 'scan.c', 'selection.c', 'slow_files.c', 'task.c', 'threads.c',
)

sampler_deps = [frame_dep, libxxhash, dependency('threads')]
sampler_dep = declare_dependency(
  link_with: static_library(
    'sampler',
    sampler_sources + added_sources + redact_sources + tracefs_sources,
    include_directories: root_include,
    dependencies: sampler_deps,
  ),
  include_directories: root_include,
  dependencies: sampler_deps,
)
