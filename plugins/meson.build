# Each folder builds NAME.so, unless its option is off or, left to `auto`, its library is missing.
foreach plugin : ['plates', 'mqtt', 'web', 'nats', 'xml', 'examples']
  if get_option(plugin).allowed()
    subdir(plugin)
  endif
endforeach
