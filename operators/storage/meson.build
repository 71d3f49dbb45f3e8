operator_sources += files('archive.c', 'query.c')
builtin_operators += ['archive', 'query']
