moment_sources = files(
  'extract.c',
)

moment_deps = [import_dep]
moment_dep = declare_dependency(
  link_with: static_library(
    'moment',
    moment_sources,
    include_directories: root_include,
    dependencies: moment_deps,
  ),
  include_directories: root_include,
  dependencies: moment_deps,
)
