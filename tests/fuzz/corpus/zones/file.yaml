gate:
  zones:
    drive: &d [[0.1, 45%], [0.9, 0.45], [1, 1], [0, 1]]
  masks: {"clock $${é": *d}
  directions: {in: [[0.5, 0.4], [0.4, 0.9]], out: Up}
"*":
  masks: {caption: [[0, 0], [1, 0], [1, 0.06]]}
