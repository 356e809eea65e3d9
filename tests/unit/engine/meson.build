unit_tests += {
  'engine': {'sources': files('test_engine.c', 'frames.c'), 'needs': [engine_dep]},
  'metrics': {'sources': files('test_metrics.c'), 'needs': [proto_dep]},
  'perfetto': {'sources': files('test_perfetto.c', 'frames.c'), 'needs': [proto_dep]},
}
