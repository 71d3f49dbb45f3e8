# A push notification with the plate's picture, through ntfy.
#
#   vigil run configs/ntfy.yaml --set source=rtsp://camera.local/stream --set watchlist=wanted.csv \
#       --set url=https://ntfy.sh/YOUR-TOPIC
#
# Add --test-alert to try it. For a protected topic, set NTFY_AUTHORIZATION to "Bearer tk_...".
stages:
  camera:
    source: ${source}
    time_zone: ${time_zone:-}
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
  ntfy:
    operator: webhook
    url: ${url}
    method: PUT
    picture: crop
    content_type: image/jpeg # ntfy takes the body as the attachment, and the words from headers
    headers:
      Title: "{{plate}} at {{camera}}"
      Message: "On {{list}} as {{entry}} ({{match}} match). {{note}}"
      Filename: "{{plate}}.jpg"
      Tags: oncoming_automobile
      Authorization: ${NTFY_AUTHORIZATION:-}
  print:
    from: [watchlist, camera.events]
