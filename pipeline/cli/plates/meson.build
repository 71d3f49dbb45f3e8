cli_sources += files('annotate.c', 'labels.c', 'sheet.c', 'stills.c')
