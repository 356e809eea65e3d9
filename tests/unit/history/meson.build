foreach name, helpers : {'history': ['stage.c'], 'leaks': [], 'series': []}
  sources = files('test_@0@.c'.format(name), helpers)
  unit_tests += {name: {'sources': sources, 'needs': [report_dep]}}
endforeach
