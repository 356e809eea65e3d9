snapshot_test_support = declare_dependency(
  link_with: static_library('transcript', 'transcript.c', dependencies: [cmocka, import_dep]),
  dependencies: import_dep,
)
foreach name : ['file_id', 'entries', 'classify', 'damage', 'snapshot_output', 'file_tree']
  unit_tests += {
    name: {'sources': files('test_@0@.c'.format(name)), 'needs': [snapshot_test_support]},
  }
endforeach
