operator_sources += files(
  # Plates, and reading and editing lists of them.
  'plate.c', 'cell.c', 'dates.c', 'headings.c', 'rows.c', 'sample.c', 'layout.c', 'database.c',
  'reading.c', 'list.c', 'entry.c', 'match.c', 'draft.c', 'edit.c',
  # The operator.
  'live.c', 'rules.c', 'shelf.c', 'recent.c', 'watchlist.c',
)
operator_dependencies += [sqlite, cc.find_library('csv', has_headers: 'csv.h')]
builtin_operators += ['watchlist']
