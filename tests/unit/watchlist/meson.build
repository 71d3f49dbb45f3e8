unit_tests = ['plate', 'forms', 'dates', 'match', 'edit', 'reload', 'operator']
unit_sources = files('lists.c')
# Reloading is driven poll by poll, through a header that the library does not export.
unit_dependencies = [
  vigil_internals,
  declare_dependency(include_directories: include_directories('../../../operators')),
]
