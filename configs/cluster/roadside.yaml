# A roadside box: discards still frames and publishes the rest for worker.yaml. Through an outage they
# wait on its disk. The servers come from NATS_URL.
#
#   vigil run configs/cluster/roadside.yaml --set source=north=rtsp://camera.local/stream
stages:
  camera:
    source: ${source} # its name must be unique in the city
    speed: ${speed:-}
  motion:
  moving:
    operator: filter
    where: look
  nats_sink:
    stream: frames
