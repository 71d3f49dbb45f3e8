# Opens a gate for listed plates, through a relay that takes an HTTP GET, such as a Shelly.
#
#   vigil run configs/gate.yaml --set source=rtsp://camera.local/stream --set watchlist=residents.csv \
#       --set relay='http://relay.local/relay/0?turn=on&timer=1' \
#       --set zones=zones.yaml --set zone=driveway --set direction=in
#
# The last three must be given. Left empty (`--set direction=`), they let a listed car that passes
# or leaves open the gate too.
# --test-alert opens the gate.
stages:
  camera:
    source: ${source}
    time_zone: ${time_zone:-}
  zones:
    file: ${zones}
  motion:
  moving:
    operator: filter
    where: look
  find_plates:
  read_plate:
    region: ${region:-}
  track:
  watchlist:
    lists: ${watchlist}
    match: exact # a gate does not open for what might be a listed plate
    zones: ${zone}
    directions: ${direction}
  relay:
    operator: webhook
    url: ${relay}
    method: GET
    user: ${relay_user:-}
    password: ${RELAY_PASSWORD:-}
    timeout: 3s
    deadline: 10s # any later, it would open for whoever comes next
  print:
    from: [watchlist, camera.events]
