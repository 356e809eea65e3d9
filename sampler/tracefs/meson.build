tracefs_sources = files('instance.c', 'selection.c', 'throttle.c', 'tracefs.c')
