subdir('html')

report_sources = files(
  'check/budget.c',
  'check/check.c',
  'check/check_text.c',
  'diff/comparison.c',
  'diff/comparison_json.c',
  'diff/comparison_text.c',
  'findings.c',
  'json_parts.c',
  'screen.c',
  'summary/blind_spots.c',
  'summary/summary.c',
  'summary/summary_json.c',
  'summary/summary_text.c',
  'words.c',
)

report_deps = [history_dep, export_dep]
report_dep = declare_dependency(
  link_with: static_library(
    'report',
    report_sources + html_sources,
    include_directories: root_include,
    dependencies: report_deps,
  ),
  include_directories: root_include,
  dependencies: report_deps,
)
