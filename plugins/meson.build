# Each folder builds NAME.so, unless its option is off or, left to `auto`, its library is missing.
foreach plugin : ['plates', 'mqtt', 'web', 'nats', 'xml', 'examples']
  if get_option(plugin).allowed() and fs.exists(plugin / 'meson.build')
    subdir(plugin)
  endif
endforeach
