cmocka = dependency('cmocka', required: get_option('tests'), disabler: true)
test_env = {
  'PROCTAPE': proctape.full_path(),
  'PROCTAPE_BUILD': meson.project_build_root(),
  'PROCTAPE_TESTS': meson.current_source_dir(),
  'PYTHONDONTWRITEBYTECODE': '1',
}

# Each folder adds its tests: {'name': {'sources': files(...), 'needs': [dependencies]}}.
unit_tests = {}
program_variants = []
foreach folder : [
  'base', 'parsers', 'ftrace', 'snapshot', 'engine', 'sampler', 'history', 'report',
  'library', 'faults', 'scenes',
]
  subdir('unit' / folder)
endforeach
foreach name, parts : unit_tests
  program = executable('test_' + name, parts['sources'], dependencies: [cmocka, parts['needs']])
  test(name, program, env: test_env, suite: 'unit', timeout: 300)
endforeach

installed_targets = static_dirs == [] ? [libproctape_shared, libproctape_static, manual] : []
python = find_program('python3', required: get_option('tests'), disabler: true)
foreach name : run_command('sh', '-c', 'cd cli && ls test_*.py', check: false).stdout().split()
  test(
    fs.stem(name).substring(5), python,
    args: ['-m', 'unittest', '-v', 'cli.' + fs.stem(name)],
    workdir: meson.current_source_dir(),
    depends: [proctape, program_variants, installed_targets], env: test_env, suite: 'cli',
    timeout: 600,
  )
endforeach
