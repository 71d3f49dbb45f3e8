unit_tests = ['motion', 'quality', 'track', 'track_fusion', 'track_parked', 'zones']
unit_sources = files('scene.c', 'script.c')
unit_dependencies += maths
