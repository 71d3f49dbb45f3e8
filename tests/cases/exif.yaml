config: ../../configs/exif.yaml
input: ../../testdata/stills
fields: [file, width, height, orientation, make, model, taken, latitude, longitude]
