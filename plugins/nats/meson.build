libnats = dependency('libnats', version: '>=3.4', required: get_option('nats'), include_type: 'system')
libcrypto = dependency('libcrypto', required: get_option('nats'))
if not libnats.found() or not libcrypto.found()
  subdir_done()
endif

shared_module('nats',
  'plugin.c', 'link.c', 'follower.c', 'leases.c', 'wire.c',
  # An edge that crosses machines
  'record.c', 'parts.c', 'spool.c', 'sink.c', 'feed.c', 'source.c',
  # Nodes, and the commands that talk to them
  'signature.c', 'release.c', 'vetting.c', 'deployment.c', 'node.c', 'answer.c', 'ask.c', 'roster.c',
  name_prefix: '',
  c_args: '-DVIGIL_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [vigil_dep, glib, jansson, libnats, libcrypto, maths, dependency('threads')],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_install_dir / 'nats',
)
