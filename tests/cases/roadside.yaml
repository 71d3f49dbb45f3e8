# Of a scene where nothing moves, only the first frames are published. A case needs no server.
config: ../../configs/cluster/roadside.yaml
input: north=gst:videotestsrc pattern=smpte75 num-buffers=60 ! jpegenc
stage: moving
fields: [camera, look]
