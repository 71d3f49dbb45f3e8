# Prints the frames that are dark, or nearly so.
#
#   vigil run PLUGIN_NAME.yaml --plugin-dir build --set source=tests/frames
aliases:
  near: PLUGIN_NAME_near
stages:
  camera:
    source: ${source}
  PLUGIN_NAME:
    below: 40
  filter:
    where: dark OR near(light, 50, 20)
  print:
    format: json
    fields: [file, light, dark]
