"""What the shipped detector takes for plates in photographs that have none."""

import cv2
import numpy as np

from .common import MODELS, Grey
from .detector import padded, peaks, tiles
from .export import open_session
from .recogniser_reading import Reader

SCALES = (1.4, 0.8, 0.45, 0.25)
LOWEST_SCORE = 0.05
NARROWEST = 24
KEPT = 500


def detections(photographs: list[Grey]) -> list[Grey]:
    detector = open_session(MODELS / "detector.onnx")
    crops = []
    for photo in photographs:
        for scale in SCALES:
            luma = padded(cv2.resize(photo, None, None, scale, scale, cv2.INTER_AREA))
            (cells,) = detector.run(None, {"tiles": tiles(luma)[None]})
            for _, corners in peaks(cells[0].transpose(2, 0, 1), LOWEST_SCORE):
                size = np.ptp(corners, 0) / scale * 1.1 + 2
                centre = corners.mean(0) / scale
                crops.append(cv2.getRectSubPix(photo, size.astype(int).tolist(), centre.tolist()))
    return crops


def false_boxes(photographs: list[Grey]) -> list[Grey]:
    """The detections that the shipped recogniser is most inclined to read."""
    reader = Reader(MODELS / "recogniser.onnx")
    crops = [crop for crop in detections(photographs) if crop.shape[1] >= NARROWEST]
    return sorted(crops, key=lambda crop: reader.read(crop).readable)[-KEPT:]
