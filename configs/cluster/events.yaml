# Reads the city's events, each once. Put a webhook or mqtt stage in place of `print`.
#
#   vigil run configs/cluster/events.yaml
stages:
  nats_source:
    stream: events
    group: ${group:-printers}
    fields:
      event: text
      id: text
      plate: text
      confidence: double
      box: box
      first_seen: time
      last_seen: time
      frames: int
      list: text
      entry: text
      match: text
      note: text
  print:
    format: json
