journal_sources = files('cursor.c', 'instant.c', 'journal.c', 'keeper.c')
