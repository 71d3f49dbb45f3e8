libsoup = dependency('libsoup-3.0', version: '>=3.2', required: get_option('web'),
  include_type: 'system')
if not libsoup.found()
  subdir_done()
endif

page = import('gnome').compile_resources('page', 'page/files.xml', source_dir: 'page')

shared_module('web',
  'live.c', 'push.c', 'routes.c', 'web.c',
  'http/access.c', 'http/exchange.c', 'http/listener.c', 'http/request.c', 'http/server.c',
  'http/subscribers.c',
  'api/blobs.c', 'api/cameras.c', 'api/corrections.c', 'api/search.c', 'api/status.c',
  'api/store.c', 'api/watchlists.c',
  page,
  name_prefix: '',
  dependencies: [vigil_dep, glib, jansson, libsoup],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_install_dir / 'web',
)
