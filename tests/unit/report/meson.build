unit_tests += {'budget': {'sources': files('test_budget.c'), 'needs': [report_dep]}}
