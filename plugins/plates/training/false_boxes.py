"""What the shipped detector takes for plates in photographs that have none."""

import cv2
import numpy as np
import torch

from .common import MODELS, Grey
from .detector import Detector, peaks
from .recogniser_reading import Reader
from .train_detector import SHIPPED_WEIGHTS

SCALES = (1.4, 0.8, 0.45, 0.25)
LOWEST_SCORE = 0.05
NARROWEST = 24
KEPT = 500


@torch.no_grad()
def detections(photographs: list[Grey]) -> list[Grey]:
    detector = Detector().eval()
    detector.load_state_dict(torch.load(SHIPPED_WEIGHTS))
    crops = []
    for photo in photographs:
        for scale in SCALES:
            luma = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            luma = np.pad(luma, [(0, -side % 16) for side in luma.shape], constant_values=128)
            output = detector(torch.from_numpy(luma)[None, None].float())[0].numpy()
            for _, corners in peaks(output, LOWEST_SCORE):
                size = np.ptp(corners, 0) / scale * 1.1 + 2
                centre = corners.mean(0) / scale
                crops.append(cv2.getRectSubPix(photo, size.astype(int).tolist(), centre.tolist()))
    return crops


def false_boxes(photographs: list[Grey]) -> list[Grey]:
    """The detections that the shipped recogniser is most inclined to read."""
    reader = Reader(MODELS / "recogniser.onnx")
    crops = [crop for crop in detections(photographs) if crop.shape[1] >= NARROWEST]
    return sorted(crops, key=lambda crop: reader.read(crop).readable)[-KEPT:]
