operator_sources += files(
  'address.c', 'camera.c', 'input.c', 'names.c',
  # From packets to tuples.
  'decoder.c', 'feed.c', 'live.c', 'picture_pool.c', 'recording.c',
  # The kinds of source.
  'device.c', 'file.c', 'folder.c', 'follow.c', 'http.c', 'launch.c', 'replay.c', 'rtsp.c', 'url.c',
  'video.c',
  # What they are made of.
  'capture.c', 'container.c', 'gstreamer.c', 'jpeg_stream.c', 'listing.c', 'seen.c', 'still.c',
)
operator_dependencies += [
  dependency('gstreamer-video-1.0', version: '>=1.20', include_type: 'system'),
  dependency('libcurl', version: '>=7.85'),
  sqlite,
  xxhash,
]
builtin_operators += ['camera']
