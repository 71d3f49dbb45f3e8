operator_sources += files(
  'columns.c', 'csv.c', 'line.c', 'print.c', 'private_file.c', 'save_images.c', 'writer.c',
)
builtin_operators += ['print', 'csv', 'save_images']
