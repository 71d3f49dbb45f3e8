cli_sources += files('remote.c')
