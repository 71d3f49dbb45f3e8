mosquitto = dependency('libmosquitto', version: '>=2.0', required: get_option('mqtt'))
if not mosquitto.found()
  subdir_done()
endif

shared_module('mqtt', 'mqtt.c', 'broker.c', 'discovery.c',
  name_prefix: '',
  dependencies: [vigil_dep, glib, jansson, mosquitto],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_install_dir / 'mqtt',
)
