subdir('journal')
subdir('html')
top_sources = []
if build_sampler
  subdir('top')
endif

report_sources = files(
  'bystanders.c',
  'check/budget.c',
  'check/check.c',
  'check/check_json.c',
  'check/check_junit.c',
  'check/check_text.c',
  'check/measure.c',
  'diff/comparison.c',
  'diff/comparison_json.c',
  'diff/comparison_text.c',
  'diff/group_changes.c',
  'findings/findings.c',
  'findings/kills.c',
  'findings/leaks.c',
  'findings/recording.c',
  'findings/stalls.c',
  'findings/writer.c',
  'json_parts.c',
  'screen.c',
  'shell_word.c',
  'summary/blind_spots.c',
  'summary/kills_json.c',
  'summary/summary.c',
  'summary/summary_json.c',
  'summary/summary_text.c',
  'summary/summary_tables.c',
  'table.c',
  'words.c',
)

report_deps = [history_dep, export_dep, archive_dep]
report_dep = declare_dependency(
  link_with: static_library(
    'report',
    report_sources + journal_sources + html_sources + top_sources,
    include_directories: root_include,
    dependencies: report_deps,
  ),
  include_directories: root_include,
  dependencies: report_deps,
)
