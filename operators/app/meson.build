operator_sources += files('app.c')
builtin_operators += ['app']
