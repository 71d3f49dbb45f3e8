# NAME.c defines `command_NAME`. The help lists them in this order.
commands = [
  'watch', 'read', 'match', 'search', 'serve', 'run', 'check', 'inspect', 'query', 'archive',
  'record', 'test', 'new', 'score', 'node', 'cluster',
]

cli_headers = include_directories('.')
cli_sources = files('main.c', 'arguments.c')
cli_dependencies = [glib, jansson, maths]

# The parts of commands that are larger than one file.
foreach folder : ['running', 'plates', 'querying', 'kit', 'clustering']
  subdir(folder)
endforeach

entries = []
foreach name : commands
  cli_sources += files(name + '.c')
  entries += 'X(@0@)'.format(name)
endforeach
cli_sources += configure_file(
  output: 'command_names.h',
  configuration: {'COMMANDS(X)': ' '.join(entries)},
)
