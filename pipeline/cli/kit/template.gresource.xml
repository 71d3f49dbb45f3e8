<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/vigil/template">
    <file alias="meson.build">meson.build.in</file>
    <file alias="PLUGIN_NAME.c">plugin.c</file>
    <file alias="PLUGIN_NAME.yaml">config.yaml</file>
    <file alias="tests/test_PLUGIN_NAME.c">tests/test_plugin.c</file>
    <file>tests/replay.yaml</file>
    <file>tests/replay.expected.jsonl</file>
  </gresource>
</gresources>
