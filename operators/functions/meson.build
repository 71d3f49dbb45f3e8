operator_sources += files(
  'blobs.c', 'boxes.c', 'cache.c', 'pictures.c', 'places.c', 'texts.c', 'times.c',
)
builtin_functions += [
  'blob_length', 'blob_type', 'read_blob', 'to_blob', 'blob_contains', 'blob_hash',
  'frame_width', 'frame_height', 'crop', 'thumbnail',
  'box_make', 'box_width', 'box_height', 'box_area', 'box_intersects', 'box_contains', 'box_overlap',
  'to_time', 'local_time', 'time_of_day', 'time_between', 'weekday', 'seconds_between',
  'sun_elevation', 'distance',
  'regexp', 'plate_key',
]
