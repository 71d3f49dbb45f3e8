unit_tests = ['request', 'outbox']
unit_dependencies = [
  vigil_internals,
  jansson,
  declare_dependency(include_directories: include_directories('../../../operators')),
]
