unit_tests += {'cursor': {'sources': files('test_cursor.c'), 'needs': [parsers_dep]}}

# These compare results as the JSON of `proctape parse`, which keeps an example to a line.
foreach name : ['stat', 'status', 'small_files', 'smaps', 'table_files', 'real_files']
  unit_tests += {
    'parse_' + name: {
      'sources': files('test_@0@.c'.format(name), 'examples.c'),
      'needs': [export_dep],
    },
  }
endforeach
