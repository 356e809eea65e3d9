page_template = custom_target(
  input: ['page.html', 'page.css', 'text.js', 'chart.js', 'table.js', 'page.js'],
  output: 'page_template.h',
  command: [find_program('embed.py'), '@OUTPUT@', '@INPUT@'],
)
html_sources = files('page.c') + [page_template]
