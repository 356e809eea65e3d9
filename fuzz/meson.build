# fuzz_NAME.c is a harness and corpora/NAME/ its inputs. Without the `fuzzer` option, each is linked
# with a plain main and its inputs are a test.
fuzzer = get_option('fuzzer')

# Every other source here is shared between the harnesses.
harness_names = []
shared_sources = []
foreach source : run_command('sh', '-c', 'ls *.c', check: true).stdout().split()
  if source.startswith('fuzz_')
    harness_names += fs.stem(source).substring(5)
  elif source != 'run_corpus.c' or fuzzer == ''
    shared_sources += source
  endif
endforeach

harness_deps = [parsers_dep, base_dep, moment_dep, engine_dep, sampler_dep, proto_dep, report_dep]
harness_shared = static_library('harness', shared_sources, dependencies: harness_deps)

has_memory_sanitizer = cc.compiles('_Static_assert(__has_feature(memory_sanitizer), "");')
stand_ins = has_memory_sanitizer ? files('memory_sanitizer/libraries.c') : []

foreach name : harness_names
  harness = executable(
    'fuzz_' + name, 'fuzz_@0@.c'.format(name), stand_ins,
    link_with: harness_shared, dependencies: harness_deps, link_args: fuzzer.split(),
  )
  if fuzzer == ''
    test(
      'corpus_' + name, harness,
      args: meson.project_source_root() / 'corpora' / name, suite: 'corpora', timeout: 300,
    )
  endif
endforeach
