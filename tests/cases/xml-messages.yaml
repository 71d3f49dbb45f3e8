config: ../../configs/xml-messages.yaml
input: ../../testdata/messages.jsonl
fields: [camera, plate, confidence]
