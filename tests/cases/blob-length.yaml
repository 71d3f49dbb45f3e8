config: ../../configs/blob-length.yaml
input: inputs/lines.txt
fields: [length]
