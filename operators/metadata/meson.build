operator_sources += files('exif.c')
builtin_operators += ['exif']
