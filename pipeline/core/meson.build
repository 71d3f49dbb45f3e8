pipeline_sources += files(
  'blob.c', 'blob_file.c', 'box.c', 'error.c', 'json.c', 'log.c', 'schema.c', 'secret.c',
  'suggest.c', 'text.c', 'time.c', 'tuple.c', 'units.c', 'value.c',
)
