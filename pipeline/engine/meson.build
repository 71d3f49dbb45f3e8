pipeline_sources += files(
  # Configs
  'node.c', 'node_load.c', 'substitute.c', 'options.c',
  # Plugins
  'plugin_abi.c', 'registry.c',
  # One stage, and the graph of them
  'stage.c', 'stage_run.c', 'output.c', 'graph.c', 'harness.c',
  # Running
  'scheduler.c', 'job.c', 'blocking.c', 'camera.c', 'source.c',
  'lifecycle.c', 'pipeline.c', 'change.c', 'status.c', 'try_sinks.c',
)
pipeline_dependencies += [dependency('yaml-0.1'), dependency('threads'), dependency('dl')]
