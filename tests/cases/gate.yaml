# A case runs no sink, so nothing is sent.
config: ../../configs/gate.yaml
input: ../../testdata/stills/near.jpg
set:
  watchlist: ../../testdata/watchlist.csv
  relay: http://127.0.0.1:9/
  zones: ""
  zone: ""
  direction: ""
stage: watchlist
fields: [event, plate, entry, match, note]
