# Prints what each JPEG says about itself, one JSON object a line. No pixel is decoded.
#
#   vigil run configs/exif.yaml --set source=photos/
stages:
  camera:
    source: ${source}
  exif:
  print:
    format: json
    fields: [file, width, height, orientation, make, model, taken, latitude, longitude]
