dygraphs_dir = get_option('dygraphs_dir')
dygraphs = dygraphs_dir / 'dygraph.min.js'
dygraphs_licence = ''
# Beside it, as its own package has it, or as Debian does.
foreach path : ['LICENSE.txt', '../LICENSE.txt', '../../doc/libjs-dygraphs/copyright']
  if dygraphs_licence == '' and fs.is_file(dygraphs_dir / path)
    dygraphs_licence = dygraphs_dir / path
  endif
endforeach
if not fs.is_file(dygraphs) or dygraphs_licence == ''
  error(
    'The HTML report needs dygraphs 2, with its licence, and @0@ lacks it.'.format(dygraphs_dir),
    'Install libjs-dygraphs, or give the folder of dygraph.min.js as -Ddygraphs_dir.',
  )
endif

# Each module comes after those that it imports.
page_modules = [
  'text.js', 'data.js', 'clock.js', 'view.js', 'gestures.js', 'marks.js', 'bars.js', 'chart.js',
  'subject.js', 'table.js', 'tables.js', 'controls.js', 'page.js',
]
page_template = custom_target(
  input: [dygraphs, dygraphs_licence, 'page.html', 'page.css', page_modules],
  output: 'page_template.h',
  command: [find_program('embed.py'), '@OUTPUT@', '@INPUT@'],
)
html_sources = files('curve.c', 'events_json.c', 'page.c', 'plots.c', 'plots_json.c', 'tables_json.c') + [page_template]
