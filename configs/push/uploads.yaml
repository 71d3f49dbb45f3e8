# Reads plates in the pictures that cameras upload over HTTP, and prints each visit.
#
#   VIGIL_UPLOAD_TOKEN=a-long-secret vigil run configs/push/uploads.yaml
#   curl -u gate:a-long-secret --data-binary @car.jpg localhost:8081/api/push/gate
stages:
  push:
    listen: ${listen:-0.0.0.0:8081}
    token: ${VIGIL_UPLOAD_TOKEN:-} # without it, one is made and the log names its file
  find_plates:
  read_plate:
  track:
  watchlist:
    lists: ${watchlist:-}
  print: {from: [watchlist, track.visits], format: json}
