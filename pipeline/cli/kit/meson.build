cli_sources += files('case.c', 'compare.c', 'page.c', 'reference.c')
cli_sources += import('gnome').compile_resources('plugin-template', 'template.gresource.xml',
  source_dir: 'template',
  c_name: 'plugin_template',
)
