operator_sources += files('plate.c')
