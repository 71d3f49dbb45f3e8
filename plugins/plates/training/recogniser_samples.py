"""The recogniser's training stream: synthetic plates, real crops and things that are neither."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate
from math import cos, radians, sin
from random import Random

import cv2
import numpy as np

from .augment import photograph
from .common import Floats, Grey, chance
from .datasets import UNKNOWN_ROWS, Crop, plate_mounts
from .false_boxes import false_boxes
from .lookalikes import render_lookalike
from .plates import Plate, render
from .recogniser_net import HEIGHT, WIDTH

REAL_SHARE = 0.26
NEGATIVE_SHARE = 0.08
POOL = 2000
# Drawing a plate costs more than photographing it, so each is photographed a few times.
REDRAW = 0.4
# Degrees of tilt, and the least and most margin: from a straightened plate to a careless box.
FRAMINGS = ((1.5, -0.025, 0.07), (4, -0.04, 0.12), (11, -0.06, 0.08), (5, -0.03, 0.4))
FRAMING_SHARES = (7, 5, 4, 4)

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
# The text of a picture that must not be read.
UNREADABLE = ""


@dataclass(frozen=True)
class Sample:
    picture: Grey
    text: str
    rows: int = UNKNOWN_ROWS
    # Where the model's locator should look; NaN where that is unknown.
    window: Floats = field(default_factory=lambda: SQUARE * np.nan)


def text_window(plate: Plate) -> Floats:
    """Corners around the text with room to spare, as fractions of the plate."""
    left, top, right, bottom = plate.text_box
    middle, width = np.array([left + right, top + bottom]) / 2, max(0.65, right - left)
    size = (width * 1.19, (bottom - top) * (1.6 if plate.rows == 1 else 1.16))
    return (middle + (SQUARE - 0.5) * size).astype(np.float32)


def pose(rng: Random, aspect: float, tilt: float) -> Floats:
    """Corners of a plate turned by about `tilt` degrees, scaled to fill the unit square."""
    turn = radians(max(-32, min(32, rng.gauss(0, tilt))))
    lean, taper = rng.gauss(0, 0.04 + tilt / 60), rng.gauss(0, 0.02 + tilt / 120)
    corners = []
    for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1)):
        across, down = x * aspect + y * lean, y * (1 + x * taper) + rng.gauss(0, 0.04)
        corners.append(
            (across * cos(turn) - down * sin(turn), across * sin(turn) + down * cos(turn))
        )
    points = np.array(corners, np.float32)
    points -= points.min(0)
    return points / points.max(0)


def inset(corners: Floats, margins: list[float]) -> Floats:
    """Corners in the unit square, moved inside margins (left, top, right, bottom)."""
    left, top, right, bottom = margins
    return ((corners + (left, top)) / (1 + left + right, 1 + top + bottom)).astype(np.float32)


def frame(picture: Grey, corners: Floats, backdrop: Grey | None) -> Grey:
    """A crop with the picture at those corners."""
    target = corners * (WIDTH, HEIGHT)
    height, width = picture.shape
    if width > 1.4 * np.ptp(target[:, 0]):
        picture = cv2.blur(picture, (2, 1))
    # OpenCV counts from the centres of pixels.
    matrix = cv2.getPerspectiveTransform(*np.array([SQUARE * (width, height), target], "f") - 0.5)
    border = cv2.BORDER_REPLICATE if backdrop is None else cv2.BORDER_TRANSPARENT
    return cv2.warpPerspective(picture, matrix, (WIDTH, HEIGHT), backdrop, borderMode=border)


def clouds(rng: Random) -> Grey:
    """A backdrop that needs no photographs."""
    cells = np.frombuffer(rng.randbytes(40 * 12), np.uint8).reshape(40, 12)
    return cv2.resize(cells, (400, 400), interpolation=cv2.INTER_CUBIC)


class Samples:
    def __init__(self, rng: Random, crops: list[Crop], scenery: list[Grey]) -> None:
        self.rng, self.crops = rng, crops
        self.scenery = scenery + [clouds(rng) for _ in range(10)]
        # A large set counts for more than a small one, but not in proportion.
        sizes = Counter(crop.source for crop in crops)
        self.crop_weights = list(accumulate(sizes[crop.source] ** -0.3 for crop in crops))
        self.false_boxes = false_boxes(scenery)
        self.mounts = plate_mounts()
        self.pool = [render(rng) for _ in range(POOL)]

    def backdrop(self) -> Grey:
        rng = self.rng
        photo = rng.choice(self.scenery)
        width = rng.randint(24, min(200, photo.shape[1]))
        height = min(round(width * rng.uniform(0.25, 0.6)), len(photo))
        top, left = rng.randint(0, len(photo) - height), rng.randint(0, photo.shape[1] - width)
        return cv2.resize(photo[top : top + height, left : left + width], (WIDTH, HEIGHT))

    def bodywork(self, corners: Floats) -> Grey:
        """What surrounds a plate that has those corners."""
        rng = self.rng
        if not self.mounts or chance(rng, 0.25):
            return self.backdrop()
        mount = rng.choice(self.mounts)
        around = cv2.perspectiveTransform(
            SQUARE[None] * 3 - 1, cv2.getPerspectiveTransform(SQUARE, corners)
        )
        return frame(255 - mount if chance(rng, 0.15) else mount, around[0], None)

    def weather(self, picture: Grey) -> Grey:
        """A plate may be dimmer than its surroundings, or glare so that its strokes spread."""
        rng = self.rng
        if chance(rng, 0.15):
            picture = cv2.convertScaleAbs(cv2.blur(picture, (3, 3)), None, rng.uniform(1.2, 2.2))
        elif chance(rng, 0.25):
            picture = cv2.convertScaleAbs(picture, None, rng.uniform(0.35, 0.8), rng.randint(0, 70))
        return picture

    def plate(self) -> Plate:
        index = self.rng.randrange(POOL)
        if chance(self.rng, REDRAW):
            self.pool[index] = render(self.rng)
        return self.pool[index]

    def real_crop(self) -> Crop:
        return self.rng.choices(self.crops, cum_weights=self.crop_weights)[0]

    def mount(self, plate: Plate) -> tuple[Grey, Floats]:
        """The plate on a vehicle, cut out straight and tight or askew and loose, and its window."""
        rng = self.rng
        tilt, least, most = rng.choices(FRAMINGS, FRAMING_SHARES)[0]
        aspect = plate.picture.shape[1] / len(plate.picture) * rng.uniform(0.6, 1)
        margins = [rng.uniform(least, most) * stretch for stretch in (1, 2, 1, 2)]
        left, top, right, bottom = plate.text_box
        # No margin may cut off more than the edge of a character; some cut just that much.
        for side, room in enumerate((left + 0.005, top + 0.02, 1.005 - right, 1.02 - bottom)):
            margins[side] = -room if chance(rng, 0.07) else max(-room, margins[side])
        corners = inset(pose(rng, aspect, tilt), margins)
        onto_crop = cv2.getPerspectiveTransform(SQUARE, corners * 2 - 1)
        window = cv2.perspectiveTransform(text_window(plate)[None], onto_crop)[0]
        return frame(self.weather(plate.picture), corners, self.bodywork(corners)), window

    def shoot(self, picture: Grey, characters: float, strength: float = 1) -> Grey:
        """Photographs a row of that many characters, at no less than is needed to read them."""
        rng = self.rng
        if chance(rng, 0.35):
            return photograph(rng, picture, (1, 1), strength)
        across = min(1, (characters + 2) * rng.uniform(4.2, 11) / WIDTH)
        down = min(1, max(0.4, across * rng.uniform(0.65, 1.3)))
        return photograph(rng, picture, (across, down), strength)

    def synthetic(self) -> Sample:
        plate = self.plate()
        picture, window = self.mount(plate)
        share = float(np.ptp(window[:, 0])) / 2
        picture = self.shoot(picture, max(6, len(plate.text)) / share, min(1, share))
        return Sample(picture, plate.text, plate.rows, window)

    def real(self) -> Sample:
        rng, crop = self.rng, self.real_crop()
        picture = 255 - crop.picture if chance(rng, 0.2) else crop.picture
        corners = pose(rng, picture.shape[1] / len(picture), rng.choice([1, 2, 6]))
        slack = rng.choice([0.03, 0.06, 0.14])
        margins = [rng.uniform(*span) for span in [(-0.025, slack), (-0.09, slack * 2)] * 2]
        picture = frame(
            picture, inset(corners, margins), self.backdrop() if chance(rng, 0.6) else None
        )
        if crop.picture.shape[1] < 90 or chance(rng, 0.2):
            picture = photograph(rng, picture, (1, 1), 0.3)
        else:
            picture = self.shoot(picture, max(8, len(crop.text)), 0.7)
        return Sample(picture, crop.text, crop.rows)

    def negative(self) -> Sample:
        """Scenery, other lettering, a plate cut short, or one too blurred to read."""
        rng, dice = self.rng, self.rng.random()
        if dice < 0.2 and self.false_boxes:
            margins = [rng.uniform(-0.08, 0.05) for _ in range(4)]
            picture = frame(rng.choice(self.false_boxes), inset(pose(rng, 3, 2), margins), None)
        elif dice < 0.32:
            picture = self.backdrop()
        elif dice < 0.77:
            sign = render_lookalike(rng, self.backdrop())
            margins = [rng.uniform(-0.04, 0.06) for _ in range(4)]
            picture = frame(sign, inset(pose(rng, 3, 3), margins), None)
        elif dice < 0.92:
            whole = self.real_crop().picture if chance(rng, 0.4) else self.plate().picture
            margins = [rng.uniform(0, 0.1) for _ in range(4)]
            side = rng.choice([0, 0, 0, 1, 2, 2, 2, 3])
            margins[side] = -rng.uniform(0.25, 0.5) - 0.22 * (side % 2)
            picture = frame(whole, inset(pose(rng, 3, 2), margins), self.backdrop())
        else:
            picture = cv2.GaussianBlur(self.mount(self.plate())[0], (0, 0), rng.uniform(4.5, 8))
        return Sample(self.shoot(picture, 6), UNREADABLE)

    def batch(self, size: int) -> list[Sample]:
        makers = self.rng.choices(
            [self.real, self.negative, self.synthetic],
            [REAL_SHARE, NEGATIVE_SHARE, 1 - REAL_SHARE - NEGATIVE_SHARE],
            k=size,
        )
        return [make() for make in makers]
