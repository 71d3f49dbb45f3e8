pipeline_sources += files(
  'block_means.c', 'decode.c', 'decoded.c', 'encode.c', 'exif.c', 'frame.c', 'header.c',
  'libjpeg.c', 'planes.c', 'resample.c',
)
pipeline_dependencies += [dependency('libjpeg'), dependency('libexif'), cc.find_library('yuv')]
