# Picks the plate out of the XML messages that a camera sends, and discards every other message.
#
#   vigil run configs/xml-messages.yaml --set source=testdata/messages.jsonl
#
# Each line is one XML message, or {"camera": "gate", "message": {"path": "event.xml"}}.
stages:
  jsonl:
    path: ${source:-}
    fields: {message: blob}
    plain: message
  filter:
    where: xpath(message, '//eventType') = 'ANPR'
  map:
    fields:
      plate text: xpath(message, '//licensePlate')
      confidence double: xpath(message, '//confidenceLevel div 100')
  print: {format: json, fields: [camera, plate, confidence]}
