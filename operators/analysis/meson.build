operator_sources += files(
  'background.c', 'fusion.c', 'motion.c', 'picture.c', 'quality.c', 'scenery.c',
  'thumbnail.c', 'track.c',
  'tracker.c', 'trail.c', 'visit.c', 'zone_edit.c', 'zone_file.c',
  'zone_parse.c', 'zone_set.c', 'zones.c',
)
builtin_operators += ['motion', 'quality', 'track', 'zones']
