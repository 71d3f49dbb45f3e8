libxml = dependency('libxml-2.0', required: get_option('xml'), include_type: 'system')
if not libxml.found()
  subdir_done()
endif

shared_module('xml', 'xpath.c',
  name_prefix: '',
  dependencies: [vigil_dep, glib, libxml],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_install_dir / 'xml',
)
