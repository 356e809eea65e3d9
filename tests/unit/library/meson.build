if static_dirs != []
  subdir_done()
endif

# These are linked as a user's program is. The writer that makes their snapshots is a second copy
# of internal code, which would clash with the library's if that were not local.
static_proctape = declare_dependency(
  link_with: libproctape_static, include_directories: [public_include, root_include],
)
unit_tests += {
  'library_parse': {'sources': files('test_parse.c'), 'needs': [proctape_dep, parsers_dep]},
  'library_ftrace': {'sources': files('test_ftrace.c'), 'needs': [proctape_dep, base_dep]},
  'library_cgroups_and_kills': {
    'sources': files('test_cgroups_and_kills.c'), 'needs': [proctape_dep, base_dep],
  },
  'library_growth': {'sources': files('test_growth.c'), 'needs': [proctape_dep, parsers_dep]},
  'library_snapshot': {'sources': files('test_snapshot.c'), 'needs': [static_proctape, import_dep]},
}
