"""Die-stamped typefaces, drawn from centre lines.

Most plates use no font that can be installed: their letters are strokes of one width with
corners anywhere between square and round. Each seed gives another such typeface.
"""

from functools import cache
from random import Random

import cv2
import numpy as np

from .common import Floats, Grey, chance

# Variants are separated by "|" and strokes by ",". A point is x then y, each from 0 to 8, and
# "r" after it rounds that corner.
RING = "40 80r 88r 08r 00r 40"
SKELETONS = {
    "0": RING,
    "1": "40 48|22 50 58|21 40 48|21 40 48,18 78|12 60 68|20 50 58",
    "2": "02 00r 80r 83r 07 08 88|02 00r 80r 84r 05r 08 88|01 10r 80r 83r 08 88",
    "3": "01 00r 80r 84r 34,34 84r 88r 08r 07|00 80 33,33 83r 88r 08r 07"
    "|00 80r 84r 24,24 84r 88r 08|02 00r 80r 84r 44,44 84r 88r 08r 06",
    "4": "68 60 06 86|40 06 86,63 68|68 60 05 06 86|50 06 86,64 68|10 05 85,61 68",
    "5": "80 00 04 13 83r 88r 08r 07|70 10 03 83r 88r 08|80 00 03 83r 88r 08r 06",
    "6": "81 80r 00r 08r 88r 83r 03|50 04r 08r 88r 83r 13|60 00r 08r 88r 84r 04"
    "|82 80r 00r 08r 88r 84r 04r 06",
    "7": "00 80 28|01 00 80 38|00 80 81 35r 38|00 80 81 38",
    "8": "44 04r 00r 80r 84r 44,44 04r 08r 88r 84r 44|44 14r 10r 70r 74r 44,44 04r 08r 88r 84r 44",
    "9": "07 08r 88r 80r 00r 05r 85|38 84r 80r 00r 05r 75|28 88r 80r 00r 04r 84"
    "|06 08r 88r 80r 00r 04r 84r 82",
    "A": "08 40 88,16 76|08 30 50 88,15 75|08 40 88,16 76|08 00r 80r 88,05 85",
    "B": "04 84r 80r 00 08 88r 84r 04|04 74r 70r 00 08 88r 84r 04"
    "|00 80r 84r 24,24 84r 88r 08,20 28",
    "C": "82 80r 00r 08r 88r 86|81 80r 00r 08r 88r 87|80 00r 08r 88",
    "D": "04 00 80r 88r 08 04|04 00 80r 88r 08 04|00 80r 88r 08,20 28",
    "E": "80 00 08 88,04 64|80 00 08 88,04 74",
    "F": "80 00 08,04 64|80 00 08,04 74",
    "G": "82 80r 00r 08r 88r 84 44|81 80r 00r 08r 88 84 54|70 00r 08r 88r 84 54",
    "H": "00 08,80 88,04 84",
    "I": "40 48|40 48|40 48,20 60,28 68|40 48,10 70,18 78",
    "J": "80 88r 08r 06|30 80 88r 08r 07|70 78r 08",
    "K": "00 08,80 05,33 88|00 08,80 24 88,04 24|00 08,70 04 88",
    "L": "00 08 88",
    "M": "08 00 45 80 88|08 00 44 80 88|08 00 47 80 88|08 00 43 80 88|08 00 10 45 70 80 88",
    "N": "08 00 88 80|00 08,80 88,01 87",
    "O": RING,
    "P": "08 00 80r 84r 04|08 00 80r 85r 05",
    "Q": f"{RING},45 88|{RING},56 88|{RING},56 88|{RING},45 78|{RING},56 78|{RING},46 48"
    "|40 80r 87r 07r 00r 40,45 78",
    "R": "08 00 80r 84r 04,44 88|08 00 80r 84r 04,34 84r 88",
    "S": "81 80r 00r 04r 84r 88r 08r 07|82 80r 00r 03r 85r 88r 08r 06|70 00r 04r 84r 88r 18",
    "T": "00 80,40 48",
    "U": "00 08r 88r 80",
    "V": "00 48 80|00 38 58 80|00 48 80|00 03 48 83 80",
    "W": "00 28 42 68 80|00 08 44 88 80|00 28 40 68 80|00 18 43 78 80",
    "X": "00 88,80 08",
    "Y": "00 44 80,44 48|00 45 80,45 48|00 01 45 81 80,45 48",
    "Z": "00 80 08 88|00 80 81 07 08 88",
}
OVERSAMPLE = 3
ARC = np.linspace(0, 1, 7)[:, None]


def centre_line(stroke: str, size: Floats, waist: float, radius: float) -> Floats:
    """The stroke's points in pixels, with its marked corners rounded."""
    marks = stroke.split()
    grid = np.array([(int(mark[0]), int(mark[1])) for mark in marks]) / 8
    grid[:, 1] += waist * np.sin(np.pi * grid[:, 1])
    points = grid * size
    path = []
    for index, (mark, corner) in enumerate(zip(marks, points, strict=True)):
        if not mark.endswith("r"):
            path.append(corner[None])
            continue
        ends = []
        for other in (index - 1, index + 1):
            edge = points[other] - corner
            share = 0.5 if marks[other].endswith("r") else 1
            ends.append(corner + edge * min(share, radius / np.hypot(*edge)))
        path.append((1 - ARC) ** 2 * ends[0] + 2 * ARC * (1 - ARC) * corner + ARC**2 * ends[1])
    return np.concatenate(path)


@cache
def stroke_typeface(seed: int, height: int) -> dict[str, Grey]:
    rng = Random(seed)
    tall = height * OVERSAMPLE
    pen = round(tall * rng.uniform(0.09, 0.2))
    wide = tall * rng.uniform(0.42, 0.66)
    radius, waist = wide * rng.uniform(0.18, 0.65), rng.uniform(-0.05, 0.03)
    square_ends = chance(rng, 0.5)
    face = {}
    for character, variants in SKELETONS.items():
        stretch = rng.uniform(0.95, 1.05) * (rng.uniform(0.95, 1.2) if character in "MW" else 1)
        size = np.array([wide * stretch - pen, tall - pen], np.float32)
        mask = np.zeros((tall, round(wide * stretch) + 1), np.uint8)
        strokes = rng.choice(variants.split("|")).split(",")
        if character == "0" and chance(rng, 0.08):
            strokes.append("62 26")
        lines = [centre_line(stroke, size, waist, radius) + pen / 2 for stroke in strokes]
        cv2.polylines(mask, [line.round().astype(np.int32) for line in lines], False, 255, pen)
        if square_ends:
            mask = cv2.dilate(
                cv2.erode(mask, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (9, 9))),
                np.ones((9, 9), np.uint8),
            )
        left, _, width, _ = cv2.boundingRect(mask)
        face[character] = cv2.resize(
            mask[:, left : left + width],
            (width // OVERSAMPLE, height),
            interpolation=cv2.INTER_AREA,
        )
    return face
