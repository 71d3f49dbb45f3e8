# A message in a Slack channel, through an incoming webhook, whose URL is its password.
#
#   export SLACK_WEBHOOK=https://hooks.slack.com/services/...
#   vigil run configs/slack.yaml --set source=rtsp://camera.local/stream --set watchlist=wanted.csv
#
# Add --test-alert to try it.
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
  slack:
    operator: webhook
    url: ${SLACK_WEBHOOK}
    # `|chat` keeps a note such as <!channel> from becoming a mention or a link.
    body: >-
      {"mrkdwn": false,
       "text": "{{plate}} at {{camera|chat}} is on {{list|chat}} ({{match}} match). {{note|chat}}"}
  print:
    from: [watchlist, camera.events]
