operator_sources += files(
  'store.c', 'backlog.c', 'strays.c', 'outbox.c',
  'url.c', 'template.c', 'signature.c', 'http.c', 'webhook.c',
  'program.c', 'exec.c',
)
operator_dependencies += [sqlite, dependency('libcurl', version: '>=7.85')]
builtin_operators += ['webhook', 'exec']
