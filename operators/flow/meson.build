operator_sources += files(
  'compile.c', 'filter.c', 'json_tuple.c', 'jsonl.c', 'map.c', 'once.c', 'route.c', 'sample.c',
)
builtin_operators += ['jsonl', 'filter', 'map', 'route', 'sample', 'once']
