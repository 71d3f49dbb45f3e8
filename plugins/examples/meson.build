shared_module('examples', 'infrared.c', 'masked.c', 'plugin.c', 'tampering.c',
  name_prefix: '',
  dependencies: [vigil_dep, maths],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_install_dir / 'examples',
)
