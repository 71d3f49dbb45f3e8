stages:
  gate: &camera {operator: camera, source: "${source}", start: 2027-01-31 18:30, fps: 5}
  yard: {<<: *camera, source: "y=rtsp://user:p@ss@127.0.0.1/a", latitude: 1, longitude: 2}
  exif: {tags: [LensModel]}
  zones: {zones: {drive: [[0, 0.5], [1, 0.5], [1, 100%]]}, directions: {in: nearer}}
  motion: {recheck: 250ms}
  quality:
  save_images: {folder: out, name: "camera || number"}
  archive: {folder: "a${0xE9}$${", keep_for: 30d, max_size: 1.5GB}
