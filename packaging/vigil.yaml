# The service's pipeline. Name your camera below, then: sudo systemctl enable --now vigil
# After a change: sudo systemctl reload vigil
#
# Everyone can read this file. Put passwords in `secrets` beside it, readable by root alone, as
# lines of NAME=VALUE, and write ${NAME} here.
stages:
  gate:
    operator: camera
    source: ${CAMERA} # such as rtsp://camera.local/stream
    id: gate
    user: ${CAMERA_USER:-}
    password: ${CAMERA_PASSWORD:-}
  zones:
    file: ${STATE_DIRECTORY:-/var/lib/vigil}/zones.yaml
  motion:
  moving:
    operator: filter
    where: look
  find_plates:
  read_plate:
  track:
  watchlist:
    lists: ${WATCHLIST:-} # such as /var/lib/vigil/wanted.csv
  visits:
    operator: archive
    from: track.visits
    folder: &archive ${STATE_DIRECTORY:-/var/lib/vigil}/archive
    table: visits
  alerts:
    operator: archive
    from: watchlist
    folder: *archive
    table: alerts
  print: # to the journal
    from: [watchlist, gate.events]
