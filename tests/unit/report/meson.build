unit_tests += {'budget': {'sources': files('test_budget.c'), 'needs': [report_dep]}}
unit_tests += {
  'journal': {'sources': files('test_journal.c'), 'needs': [report_dep]},
  'page': {'sources': files('test_page.c', '../history/stage.c'), 'needs': [report_dep]},
  'top_screen': {'sources': files('test_top.c', '../history/stage.c'), 'needs': [report_dep]},
}
