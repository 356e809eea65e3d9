# Built by ./dev bench. The peers' libraries are not needed for anything else.
libproc2 = dependency('libproc2', required: false, disabler: true)
executable('crowd', 'crowd.c', build_by_default: false)
executable(
  'scan_peer', 'scan_peer.c',
  include_directories: root_include, dependencies: libproc2, build_by_default: false,
)
libtraceevent = dependency('libtraceevent', required: false, disabler: true)
executable(
  'page_decode', 'page_decode.c', '../tests/unit/ftrace/peer.c',
  dependencies: [engine_dep, libtraceevent], build_by_default: false,
)
executable('day', 'day.c', dependencies: snapshot_dep, build_by_default: false)
