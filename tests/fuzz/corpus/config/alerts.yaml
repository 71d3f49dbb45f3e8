stages:
  app: {fields: {frame: blob, box: box, plate: text, confidence: double}}
  track: {gap: 2s}
  watchlist:
    lists: [list.csv, {file: list.csv, name: b, column: plate, only: {note: wanted}, match: exact}]
    hours: ["Mon-Fri 08:00-18:00", Sat, 22:00-06:00]
  webhook:
    url: http://127.0.0.1/{{plate}}?a={{details.Owner}}
    secret: whsec_c2VjcmV0c2VjcmV0c2VjcmV0c2VjcmV0
    headers: {Title: "{{note}}"}
    body: '{"text": "{{plate}}", "box": {{box}}}'
  exec: {command: [echo, hello], picture: crop}
