# A case runs no sink, so nothing is sent.
config: ../../configs/ntfy.yaml
input: ../../testdata/stills/near.jpg
set: {watchlist: ../../testdata/watchlist.csv, url: "http://127.0.0.1:9/"}
stage: watchlist
fields: [event, plate, entry, match, note]
