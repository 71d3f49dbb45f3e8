# A worker: takes its share of the cameras that roadside.yaml publishes, reads, tracks and matches,
# keeps the results in its own archive, and adds them to the one stream of events.
#
#   vigil cluster push configs/cluster/worker.yaml wanted.csv
stages:
  nats_source:
    stream: frames
    fields: {frame: blob, look_box: box, still: bool, number: int, file: text, position: double}
  find_plates:
  read_plate:
  track:
  watchlist:
    lists: wanted.csv
  visits:
    operator: archive
    from: track.visits
    folder: ${VIGIL_ARCHIVE}
  alerts:
    operator: archive
    from: watchlist
    folder: ${VIGIL_ARCHIVE}
  nats_sink:
    from: [watchlist, track.visits]
    stream: events
    events: true
    remember: 1d # a node that was cut off may repeat an event when it is back
    keep_for: 30d
