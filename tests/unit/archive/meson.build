unit_tests = ['store', 'ask', 'crashes']
unit_sources = files('disk.c', 'rig.c')
