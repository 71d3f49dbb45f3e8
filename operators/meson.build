# Each folder adds its files and libraries, and the names of what it defines: NAME stands for
# `vigil_operator_NAME` or `vigil_function_NAME`.
operator_sources = []
operator_dependencies = [glib, jansson, maths]
builtin_operators = []
builtin_functions = []
foreach folder : [
  'sources', 'metadata', 'analysis', 'flow', 'functions', 'watchlist', 'sinks', 'alerts', 'storage',
  'app',
]
  subdir(folder)
endforeach

builtins = configuration_data()
foreach kind, names : {'OPERATORS': builtin_operators, 'FUNCTIONS': builtin_functions}
  entries = []
  foreach name : names
    entries += 'X(@0@)'.format(name)
  endforeach
  builtins.set('BUILTIN_@0@(X)'.format(kind), ' '.join(entries))
endforeach

operator_library = static_library('vigil-operators', 'builtins.c', operator_sources,
  configure_file(output: 'builtin_names.h', configuration: builtins),
  include_directories: public_headers,
  dependencies: operator_dependencies,
  gnu_symbol_visibility: 'hidden',
)
