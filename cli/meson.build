cli_sources = files(
  'arguments.c', 'check.c', 'diff.c', 'extract.c', 'losses.c', 'message.c', 'output_file.c',
  'parse.c', 'playback.c', 'read_history.c', 'replay.c', 'report.c', 'suggest.c', 'terminal.c',
  'trace_checksum.c', 'window_options.c',
  'call_batch.c', 'read_ahead.c', 'read_moment.c',
)
cli_deps = [import_dep, moment_dep, proto_dep, report_dep, dependency('threads')]

linux_sources = files(
  'exec/exec.c', 'exec/namespaces.c', 'exec/own_pids.c', 'exec/proc_mount.c',
  'exec/supervisor.c',
  'record/child.c', 'record/destinations.c', 'record/kill_watch.c', 'record/plan.c',
  'record/record.c', 'record/recorder.c', 'record/waiter.c',
)
if build_sampler
  subdir('top')
  cli_sources += linux_sources + top_command_sources
  cli_deps += [curses, sampler_dep]
endif

proctape = executable(
  'proctape', 'main.c', cli_sources,
  c_args: build_sampler ? [] : '-DWITHOUT_SAMPLER', dependencies: cli_deps, install: true,
)
