redact_sources = files('aliases.c', 'events.c', 'files.c', 'paths.c', 'redactor.c')
