history_tests = {
  'groups': ['scene.c', 'stage.c'],
  'history': ['stage.c'],
  'leak_rules': ['scene.c', 'stage.c'],
  'leaks': [],
  'series': [],
}
foreach name, helpers : history_tests
  sources = files('test_@0@.c'.format(name), helpers)
  unit_tests += {name: {'sources': sources, 'needs': [report_dep]}}
endforeach
