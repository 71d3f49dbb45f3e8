# Replays frames/ and compares what passes the filter with replay.expected.jsonl.
# After a change that is meant: vigil test tests/replay.yaml --plugin-dir build --update
config: ../PLUGIN_NAME.yaml
input: frames
stage: filter
fields: [file, light, dark]
tolerance: {light: 1}
