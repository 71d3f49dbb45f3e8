# Ids, confidences and the best frame change with the models; the plates and their times must not.
config: ../../configs/traffic.yaml
input: ../../testdata/traffic.mp4
stage: track.visits
fields: [event, plate, last_seen]
tolerance: {last_seen: 1.5}
