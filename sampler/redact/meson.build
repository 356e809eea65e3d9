redact_sources = files('files.c', 'redactor.c')
