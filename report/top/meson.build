top_sources = files(
  'canvas.c', 'columns.c', 'heading.c', 'keys.c', 'layout.c', 'listing.c', 'recent.c', 'table.c',
  'top.c',
)
