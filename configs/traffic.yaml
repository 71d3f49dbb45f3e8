# A city's stop-light camera: read its EXIF, discard what is dull as early as possible, read the
# plates in the rest, and alert on the listed ones.
#
#   vigil run configs/traffic.yaml --set source=junction.mp4 --set watchlist=wanted.csv
stages:
  camera:
    source: ${source}
    time_zone: ${time_zone:-}
  exif:
  motion:
  moving:
    operator: filter
    where: look
  quality:
  visible: # not black, and not a lens full of fog or glare
    operator: filter
    where: brightness > 2 AND contrast > 2
  find_plates:
  read_plate:
    region: ${region:-}
  track:
  watchlist:
    lists: ${watchlist:-}
  print:
    from: [watchlist, track.visits, camera.events]
    format: ${format:-json}
