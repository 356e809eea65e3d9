facade = static_library(
  'facade', 'boundary.c', 'cgroup.c', 'ftrace.c', 'kills.c', 'parse.c', 'snapshot.c', 'version.c',
  include_directories: public_include, dependencies: inputs_dep, pic: true,
)
internals = static_library(
  'internals',
  dependencies: [
    inputs_dep.as_link_whole(), snapshot_dep.as_link_whole(), archive_dep.as_link_whole(),
    frame_dep.as_link_whole(),
    base_dep.as_link_whole(), parsers_dep.as_link_whole(),
  ],
)

# Hidden visibility does not keep a static library's names from clashing with its user's. So the
# facade and what it needs become one object, in which all but the public names are made local.
prelink_args = ['-r', '-nostdlib']
# 32-bit x86 has helpers in section groups, which must not be merged with the user's once local.
prelink_args += cc.get_supported_link_arguments('-Wl,--force-group-allocation')
if cc.get_id() == 'gcc'
  prelink_args += '-flinker-output=nolto-rel' # objcopy cannot edit bytecode
endif
prelinked = custom_target(
  input: [facade, internals], output: 'prelinked.o',
  command: [
    cc.cmd_array(), prelink_args, '-o', '@OUTPUT@',
    '-Wl,--whole-archive', '@INPUT0@', '-Wl,--no-whole-archive', '@INPUT1@',
  ],
)
library_object = custom_target(
  input: prelinked, output: 'proctape.o',
  command: [
    find_program('objcopy'), '--wildcard', '--keep-global-symbol=proctape_*',
    '@INPUT@', '@OUTPUT@',
  ],
)

library_deps = [libarchive, libz, libzstd, libxxhash, libfts]
libproctape_static = static_library(
  'proctape', library_object,
  dependencies: library_deps, install: true,
)
libproctape_shared = shared_library(
  'proctape', library_object,
  dependencies: library_deps,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'proctape.map',
  link_depends: 'proctape.map',
  version: meson.project_version(), soversion: '0', install: true,
)
install_headers('../include/proctape/proctape.h', subdir: 'proctape')
import('pkgconfig').generate(
  libproctape_shared,
  description: 'Parsers for /proc, cgroups, ftrace and OOM reports, and a reader for proctape snapshots',
  requires_private: library_deps,
)

proctape_dep = declare_dependency(
  link_with: get_option('default_library') == 'static' ? libproctape_static : libproctape_shared,
  include_directories: public_include,
  version: meson.project_version(),
)
meson.override_dependency('proctape', proctape_dep)
