cli_sources += files('ask.c', 'compose.c', 'export.c', 'import.c', 'printer.c', 'typed.c', 'upkeep.c')
