project('vigil', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'c_std=c2x', # C23, by the name that Debian 12's Meson knows
    'warning_level=2', 'buildtype=debugoptimized', 'pkgconfig.relocatable=true',
  ],
)

cc = meson.get_compiler('c')
fs = import('fs')

oldest_compiler = {'gcc': '16', 'clang': '22'}.get(cc.get_id(), '0')
if cc.version().version_compare('<' + oldest_compiler)
  error('Vigil needs GCC 16 or Clang 22, and this is', cc.get_id(), cc.version())
endif

add_project_arguments(
  '-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64',
  cc.get_supported_arguments(
    '-Wshadow', '-Wformat=2', '-Wstrict-prototypes', '-Wvla',
    '-Wno-format-nonliteral',
    # Hooks share their signatures, and tables name only the members that they set.
    '-Wno-unused-parameter', '-Wno-missing-field-initializers',
    '-fno-semantic-interposition',
    # An initialiser clears all of a union, and the padding, so no stale byte is hashed or stored.
    '-fzero-init-padding-bits=all',
  ),
  language: 'c',
)

if cc.get_id() == 'clang'
  # It takes a variable that exists only for its cleanup, such as a GMutexLocker, as unused.
  add_project_arguments('-Wno-unused-variable', language: 'c')
endif

glib = dependency('gio-unix-2.0', version: '>=2.74', include_type: 'system')
jansson = dependency('jansson')
sqlite = dependency('sqlite3', version: '>=3.40')
xxhash = dependency('libxxhash')
maths = cc.find_library('m')

# Installed plugins are found beside libvigil, as PLUGIN_FOLDER/NAME/NAME.so, with their data.
plugin_folder = 'vigil-1'
plugin_install_dir = get_option('libdir') / plugin_folder

subdir('pipeline')
subdir('operators')

libvigil = shared_library('vigil',
  link_whole: [pipeline_library, operator_library],
  link_args: '-Wl,-Bsymbolic-functions',
  version: '1.0.0',
  install: true,
)
vigil_dep = declare_dependency(link_with: libvigil, include_directories: public_headers)
meson.override_dependency('vigil', vigil_dep)

# Gives the build tree the installed layout, so that one rule finds plugins in both.
plugin_link = custom_target('plugin-folder',
  output: plugin_folder,
  command: ['ln', '-sfn', 'plugins', '@OUTPUT@'],
  build_by_default: true,
)

sanitizer_sources = get_option('b_sanitize').contains('address') ? files('tools/startup_leaks.c') : []

subdir('pipeline/cli')
vigil = executable('vigil', cli_sources, sanitizer_sources,
  c_args: '-DVIGIL_VERSION="@0@"'.format(meson.project_version()),
  include_directories: cli_headers,
  dependencies: [vigil_dep, cli_dependencies],
  install: true,
  install_rpath: '$ORIGIN/..' / get_option('libdir'),
)

subdir('plugins')
subdir('packaging')

import('pkgconfig').generate(
  name: 'vigil',
  description: 'A stream engine for camera frames',
  libraries: libvigil,
  variables: {
    'plugindir': '${prefix}' / plugin_install_dir,
    'command': '${prefix}' / get_option('bindir') / 'vigil',
  },
)

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found() and not meson.is_subproject()
  subdir('tests')
endif
