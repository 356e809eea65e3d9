foreach name : ['buffer', 'idmap', 'missing_libc', 'quantity', 'text']
  unit_tests += {name: {'sources': files('test_@0@.c'.format(name)), 'needs': [base_dep]}}
endforeach
