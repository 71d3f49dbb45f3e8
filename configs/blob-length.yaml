# Type a line, and get its length in bytes. Ctrl-D ends.
#
#   vigil run configs/blob-length.yaml
#   The quick brown fox jumps over the lazy dog.
#   {"length":44}
#
# A line may also be {"data": "text"}, {"data": {"base64": "AAEC"}} or {"data": {"path": "a.jpg"}}.
stages:
  jsonl:
    path: ${source:-}
    fields: {data: blob}
    plain: data
  map:
    fields:
      length int: blob_length(data)
  print: {format: json, fields: [length]}
