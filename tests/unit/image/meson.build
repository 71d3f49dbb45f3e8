unit_tests = ['planes', 'jpeg', 'samples', 'exif']
unit_sources = files('pictures.c')
unit_dependencies += [dependency('libjpeg'), dependency('libexif'), cc.find_library('yuv')]
