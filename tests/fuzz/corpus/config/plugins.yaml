stages:
  push: {listen: "[::1]:0", token: some-token, cameras: [a, b]}
  nats_source: {url: "nats://127.0.0.1:1", stream: in, fields: {frame: blob}, rewind: 1s}
  nats_sink: {url: "nats://127.0.0.1:1", stream: out, events: true}
  mqtt: {url: "mqtt://me:secret@127.0.0.1:1/topic", picture: none}
  web: {listen: 0, watchlists: list.csv}
