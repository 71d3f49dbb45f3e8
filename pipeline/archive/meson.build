pipeline_sources += files(
  'append.c', 'archive.c', 'arrivals.c', 'backup.c', 'blob_read.c', 'blob_write.c', 'compact.c',
  'execute.c', 'files.c', 'guard.c', 'index.c', 'packer.c', 'packs.c', 'page_checks.c', 'pin.c',
  'plates.c', 'prune.c', 'query.c', 'retention.c', 'tables.c', 'temporaries.c', 'transaction.c',
  'triggers.c', 'verify.c',
)
pipeline_dependencies += [sqlite, dependency('libzstd')]
