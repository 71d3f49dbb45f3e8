public_headers = include_directories('include')
private_headers = include_directories('.')
install_subdir('include/vigil', install_dir: get_option('includedir'))

# Each layer adds to these, and uses only the layers before it.
pipeline_sources = []
pipeline_dependencies = [glib, jansson, xxhash, maths]
foreach layer : ['core', 'image', 'sql', 'archive', 'engine']
  subdir(layer)
endforeach

pipeline_library = static_library('vigil-pipeline', pipeline_sources,
  c_args: '-DPLUGIN_FOLDER="@0@"'.format(plugin_folder),
  include_directories: [public_headers, private_headers],
  dependencies: pipeline_dependencies,
  gnu_symbol_visibility: 'hidden',
)
