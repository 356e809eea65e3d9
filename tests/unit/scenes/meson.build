# Each folder of tests/scenes/ has a program that plays it, and each of its files is a test.
script_dep = declare_dependency(
  link_with: static_library(
    'script', 'script.c', 'statement.c', 'values.c', 'metric_keys.c', 'facts.c',
    dependencies: [cmocka, engine_dep],
  ),
  dependencies: [cmocka, engine_dep],
)
# Sources of the product that are listed here are built again, with small limits.
scene_players = {
  'history': {
    'sources': files(
      'history/play.c', 'history/moves.c', 'history/kill_moves.c', 'history/kill_checks.c',
      'history/subject_checks.c', 'history/shapes.c', '../history/stage.c',
    ),
    'needs': [report_dep],
  },
  'engine': {
    'sources': files(
      'engine/play.c', 'engine/events.c', 'engine/observer.c',
      '../../../engine/cgroups.c', '../../../engine/kernel_log.c',
      '../../../engine/process_table.c', '../../../engine/state_files.c',
      '../../../engine/ftrace/demands.c', '../../../engine/ftrace/task_names.c',
      '../../../engine/ftrace/task_table.c', '../../../engine/ftrace/tracing.c',
      '../../../engine/ftrace/tracker.c',
    ),
    'needs': [],
  },
  'parsers': {
    'sources': files(
      'parsers/play.c', 'parsers/events.c', 'parsers/kills.c', 'parsers/lines.c',
      'parsers/proc_files.c', 'parsers/tables.c', 'parsers/trace_files.c',
    ),
    'needs': [],
  },
  'input': {
    'sources': files(
      'input/play.c', 'input/faults.c', 'input/files.c', 'input/reading.c', 'input/recording.c',
      'input/snapshots.c', '../../../import/kill_logs.c', '../../../import/log_samples.c',
      '../../../snapshot/read/decoder.c',
    ),
    'needs': [import_dep],
    'wraps': [
      'open64', 'read', 'pread64', 'write', 'fstatvfs64', 'fdatasync', 'fsync', 'fchmod', 'flock',
      'unlink',
    ],
  },
}
foreach folder, parts : scene_players
  wrap_args = []
  foreach call : parts.get('wraps', [])
    wrap_args += '-Wl,--wrap=' + call
  endforeach
  player = executable(
    'play_' + folder, parts['sources'], dependencies: [script_dep, parts['needs']],
    c_args: ['-include', meson.current_source_dir() / 'small_limits.h'], link_args: wrap_args,
  )
  scenes = meson.project_source_root() / 'tests/scenes' / folder
  foreach name : run_command('ls', scenes, check: true).stdout().split()
    test(
      'scenes_@0@_@1@'.format(folder, fs.stem(name)), player,
      args: scenes / name, env: {'TZ': 'UTC'}, suite: 'scenes', timeout: 120,
    )
  endforeach
endforeach
