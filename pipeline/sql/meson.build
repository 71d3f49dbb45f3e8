pipeline_sources += files(
  'calls.c', 'collation.c', 'expression.c', 'functions.c', 'pitfalls.c', 'session.c',
  'tuple_table.c', 'values.c',
)
pipeline_dependencies += sqlite
