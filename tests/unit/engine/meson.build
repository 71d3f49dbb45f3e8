unit_tests = ['config', 'scheduler', 'live', 'random_graphs']
unit_sources = files('probes.c', 'rig.c')
