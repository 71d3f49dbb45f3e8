"""Training scenes for the detector: photos cut, warped, given other plates and clutter, spoiled."""

import math
import random
from dataclasses import dataclass, field
from pathlib import Path
from random import uniform

import cv2
import numpy as np

from . import detector_clutter as clutter
from .augment import compress
from .common import DATA, may_train_on, read_grey, read_labels
from .datasets import plateless_photographs, trainable_crops
from .detector import LUMA_MEAN, STRIDE
from .plates import render

SIZE = 128
PLATE_WIDTHS = (14, 104)  # the plugin's pyramid brings every plate into this range
TIGHT_CROPS = "us-states"  # cut along the plates' edges, so corners are known
CELL_CENTRES = (np.indices((SIZE // STRIDE, SIZE // STRIDE)).T + 0.5) * STRIDE  # [y, x] is (x, y)


@dataclass
class Plate:
    quad: np.ndarray
    exact: bool  # the quad is the plate's corners, not just a box round them


@dataclass
class Photo:
    levels: list[np.ndarray]  # luma, each half the size of the one before
    plates: list[Plate] = field(default_factory=list)


@dataclass
class Alarm:
    """A place where the net has seen a plate that is not there."""

    photo: Photo
    centre: np.ndarray
    width: float


def box_quad(x: float, y: float, width: float, height: float) -> np.ndarray:
    return np.array([[x, y], [x + width, y], [x + width, y + height], [x, y + height]], np.float32)


def quad_size(quad: np.ndarray) -> tuple[float, float]:
    return math.dist(quad[0], quad[1]), math.dist(quad[0], quad[3])


def log_uniform(low: float, high: float) -> float:
    return low * (high / low) ** random.random()


def pyramid(image: np.ndarray) -> list[np.ndarray]:
    levels = [image]
    while len(levels) < 4 and min(levels[-1].shape[:2]) >= 8:
        levels.append(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return levels


def load_photos(folder: Path) -> list[Photo]:
    def plate(label: dict) -> Plate:
        if "corners" in label:
            return Plate(np.array(label["corners"], np.float32), True)
        return Plate(box_quad(*label["box"]), False)

    return [
        Photo(pyramid(read_grey(folder / label["file"])), [plate(p) for p in label["plates"]])
        for label in read_labels(folder)
        if label["split"] == "train"
    ]


def opaque(luma: np.ndarray) -> list[np.ndarray]:
    luma = cv2.resize(luma, (128, 128 * luma.shape[0] // luma.shape[1]), None, 0, 0, cv2.INTER_AREA)
    return pyramid(np.dstack([luma, np.full_like(luma, 255)]))


def random_view() -> np.ndarray:
    """A 2x2 map: roll, and the squeeze and shear of a view from one side."""
    if random.random() < 0.15:  # from above and aside: uprights stay upright, and rows slope
        return np.array([[1, random.gauss(0, 0.08)], [uniform(-0.55, 0.55), uniform(1, 1.6)]])
    steep = random.random() < 0.22
    roll = math.radians(uniform(-33, 33) if steep else random.gauss(0, 3))
    shear = uniform(-0.25, 0.25) if steep else random.gauss(0, 0.04)
    rotation = np.array([[math.cos(roll), -math.sin(roll)], [math.sin(roll), math.cos(roll)]])
    return rotation @ np.array([[1, shear], [0, log_uniform(0.82, 1.3)]])


def cut(photo: Photo, focus: np.ndarray, scale: float, spread: float) -> Photo:
    """A view of the photo with `focus` within `spread` pixels of its middle."""
    mirrored = random.random() < 0.5
    linear = random_view() * scale * [-1 if mirrored else 1, 1]
    shift = SIZE / 2 + np.array([uniform(-spread, spread) for _ in "xy"]) - linear @ focus
    level = min(max(int(0.4 - math.log2(scale)), 0), len(photo.levels) - 1)
    # OpenCV counts from pixel centres, labels from pixel edges.
    matrix = np.column_stack([linear * 2**level, shift + linear.sum(1) * 2**level / 2 - 0.5])
    border = random.choice([cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE])
    luma = cv2.warpAffine(
        photo.levels[level], matrix, (SIZE, SIZE), borderMode=border, borderValue=LUMA_MEAN
    )
    order = [1, 0, 3, 2] if mirrored else [0, 1, 2, 3]
    plates = [Plate((plate.quad @ linear.T + shift)[order], plate.exact) for plate in photo.plates]
    return Photo([luma], plates)


def cut_round(photo: Photo, centre: np.ndarray, width: float) -> Photo:
    """A view in which something of this width has any size that a plate may have."""
    wanted = uniform(44, 84) if random.random() < 0.25 else log_uniform(*PLATE_WIDTHS)
    wanted = min(wanted, width * uniform(1.5, 2.8))
    return cut(photo, centre, wanted / width, 56 - wanted * 0.4)


def paste(luma: np.ndarray, levels: list[np.ndarray], quad: np.ndarray, gain: float = 1) -> None:
    """Draws a picture of luma and alpha into the quad."""
    left, top = np.clip(quad.min(0) - 1, 0, SIZE).astype(int)
    right, bottom = np.clip(quad.max(0) + 2, 0, SIZE).astype(int)
    if right <= left or bottom <= top:
        return
    shrink = math.log2(levels[0].shape[1] / quad_size(quad)[0])
    source = levels[min(max(int(shrink + 0.5), 0), len(levels) - 1)]
    outline = box_quad(-0.5, -0.5, source.shape[1], source.shape[0])
    matrix = cv2.getPerspectiveTransform(outline, np.float32(quad - [left + 0.5, top + 0.5]))
    size = (right - left, bottom - top)
    ink = cv2.warpPerspective(source[..., 0], matrix, size, borderMode=cv2.BORDER_REPLICATE)
    alpha = cv2.warpPerspective(source[..., 1], matrix, size) * np.float32(1 / 255)
    under = luma[top:bottom, left:right]
    under[:] = under + alpha * (ink * np.float32(gain) - under)


def loose_quad(source: np.ndarray, width: float, view: np.ndarray, spread: float) -> np.ndarray:
    height = width * source.shape[0] / source.shape[1]
    centre = [SIZE / 2 + uniform(-spread, spread) for _ in "xy"]
    return box_quad(-width / 2, -height / 2, width, height) @ view.T + centre


def surround(plate: np.ndarray) -> np.ndarray:
    """The outline of a grille that the plate is mounted low on."""
    side, taper, above = uniform(0.02, 0.2), uniform(0, 0.2), uniform(0.7, 2.2)
    outline = box_quad(-side, -above, 1 + 2 * side, above + uniform(1, 1.7))
    outline[:2, 0] += [-taper, taper]
    return outline @ (plate[[1, 3]] - plate[0]) + plate[0]


def is_clear(quad: np.ndarray, plates: list[Plate]) -> bool:
    low, high = quad.min(0) - 2, quad.max(0) + 2
    return all((p.quad.min(0) > high).any() or (p.quad.max(0) < low).any() for p in plates)


def targets(plates: list[Plate]) -> tuple[np.ndarray, list[list[float]]]:
    """The heat map, and a row of (y, x, weight, exact, corners) for each cell near a centre."""
    heat = np.zeros(CELL_CENTRES.shape[:2], np.float32)
    cells = []
    for plate in plates:
        low, high = plate.quad.min(0), plate.quad.max(0)
        if (high < 0).any() or (low > SIZE).any():
            continue
        width, height = quad_size(plate.quad)
        reach = np.maximum([width * 0.2, height * 0.25], 4.5)
        bump = np.exp(-0.5 * (((CELL_CENTRES - (low + high) / 2) / reach) ** 2).sum(-1))
        visible = np.prod(np.minimum(high, SIZE) - np.maximum(low, 0)) / np.prod(high - low)
        if visible < 0.75 or not 12 <= width <= 128 or height < 3:  # neither asked for nor punished
            heat = np.maximum(heat, np.minimum(bump * 4, 0.99))
            continue
        bump /= bump.max()
        heat = np.maximum(heat, np.where(bump > 0.8, 1, bump))
        rows, columns = np.nonzero(bump > 0.4)
        weights = bump[rows, columns] / bump[rows, columns].sum() * min(width / 40, 1)
        label = [plate.exact, *plate.quad.ravel().tolist()]
        cells += [[*cell, *label] for cell in zip(rows, columns, weights, strict=True)]
    return heat.astype(np.float32), cells


class Scenes:
    """An endless supply of labelled scenes."""

    def __init__(self, own_photos: list[Photo]) -> None:
        """A user's own photos, if any, make up about half of those drawn from."""
        folders = filter(may_train_on, sorted(DATA.glob("scenes/*/")))
        self.photos = [photo for folder in folders for photo in load_photos(folder)]
        self.photos += own_photos * max(len(self.photos) // max(len(own_photos), 1), 1)
        self.plates = [(photo, plate) for photo in self.photos for plate in photo.plates]
        negatives = [Photo(pyramid(luma)) for luma in plateless_photographs()]
        self.negatives = negatives + [photo for photo in own_photos if not photo.plates]
        self.hard: list[Alarm] = []
        rng = random.Random()
        self.loose = [opaque(render(rng).picture) for _ in range(8000)]
        self.close_ups = self.loose[:1500]
        for crop in trainable_crops("train"):
            pile = self.loose if crop.source == TIGHT_CROPS else self.close_ups
            pile.append(opaque(crop.picture))
        distant = [
            p
            for p in self.photos
            if all(quad_size(q.quad)[0] < 0.14 * p.levels[0].shape[1] for q in p.plates)
        ]
        self.overviews = [opaque(photo.levels[0]) for photo in negatives * 3 + distant]
        self.grilles = [pyramid(clutter.grille()) for _ in range(400)]
        self.captions = [pyramid(clutter.caption()) for _ in range(600)]
        makers = [clutter.livery, clutter.livery, clutter.sign]
        self.clutter = [pyramid(make()) for make in makers * 400] + self.grilles
        self.noise = np.random.default_rng(0).normal(size=(512, 512)).astype(np.float32)

    def sample(self) -> Photo:
        kind = random.random()
        if kind < 0.54:
            scene = self.vehicle()
        elif kind < 0.59:
            scene = self.close_up()
        elif kind < 0.62:
            scene = self.loose_plate()
        elif kind < 0.88 and self.hard:
            alarm = random.choice(self.hard)
            scene = cut_round(alarm.photo, alarm.centre, alarm.width)
        else:
            scene = self.background()
        if random.random() < 0.3:
            self.add_clutter(scene)
        scene.levels[0] = self.spoil(scene.levels[0])
        if random.random() < 0.1:
            self.add_caption(scene)
        return scene

    def vehicle(self) -> Photo:
        photo, plate = random.choice(self.plates)
        scene = cut_round(photo, plate.quad.mean(0), quad_size(plate.quad)[0])
        plate = random.choice(scene.plates)
        if random.random() < 0.3:
            self.replace_plate(scene.levels[0], plate)
        elif len(scene.plates) == 1 and random.random() < 0.12:
            self.add_neighbour(scene.levels[0], plate.quad)
        return scene

    def add_neighbour(self, luma: np.ndarray, plate: np.ndarray) -> None:
        """A grille or lettering right above or below a plate, which is not a second row of it."""
        across, down = plate[1] - plate[0], plate[3] - plate[0]
        overhang, height = uniform(-0.1, 0.25), uniform(0.6, 1.8)
        top = -height if random.random() < 0.7 else 1
        quad = box_quad(-overhang, top, 1 + 2 * overhang, height) @ [across, down] + plate[0]
        levels = random.choice(self.grilles if random.random() < 0.7 else self.clutter)
        paste(luma, levels, quad, uniform(0.4, 1))

    def close_up(self) -> Photo:
        """A whole picture on the grey that the plugin puts round it: all plate, or all else."""
        luma = np.full((SIZE, SIZE), LUMA_MEAN, np.uint8)
        is_plate = not self.overviews or random.random() < 0.5
        levels = random.choice(self.close_ups if is_plate else self.overviews)
        width = log_uniform(32, 112)
        quad = loose_quad(levels[0], width, np.eye(2), 56 - width * 0.4)
        paste(luma, levels, quad)
        return Photo([luma], [Plate(quad, False)] * is_plate)

    def replace_plate(self, luma: np.ndarray, plate: Plate) -> None:
        width, height = quad_size(plate.quad)
        # Of a few, the one nearest in shape, so that it suits its place on the vehicle.
        few = random.choices(self.loose, k=3)
        levels = min(few, key=lambda one: abs(len(one[0]) / one[0].shape[1] - height / width))
        centre = plate.quad.mean(0)
        if not (0 <= centre.min() <= centre.max() < SIZE) or height < 3:
            return
        across, down = (plate.quad[[1, 3]] - plate.quad[0]) / [[width], [height]]
        new_height = width * levels[0].shape[0] / levels[0].shape[1] * uniform(0.9, 1.4)
        across = across + down * random.gauss(0, 0.1)
        quad = box_quad(-width / 2, -new_height / 2, width, new_height) @ [across, down] + centre
        quad += np.random.normal(0, 0.025 * new_height, (4, 2))
        gain = min(uniform(0.6, 1.2) * (float(luma.mean()) + 60) / 160, 1)
        shade = luma[int(max(centre[1] - height, 0)), int(centre[0])]
        cv2.fillConvexPoly(luma, np.int32(plate.quad.round()), int(shade))
        if random.random() < 0.3:
            paste(luma, random.choice(self.grilles), surround(quad), uniform(0.3, 1))
        paste(luma, levels, quad, gain)
        plate.quad, plate.exact = quad, True

    def background(self) -> Photo:
        photo = random.choice(
            self.negatives if self.negatives and random.random() < 0.6 else self.photos
        )
        place = np.array([uniform(0.15, 0.85) * side for side in photo.levels[0].shape[::-1]])
        return cut(photo, place, log_uniform(0.3, 2), 0)

    def loose_plate(self) -> Photo:
        """A plate with no vehicle round it, as on an unusual mount."""
        scene = self.background()
        if scene.plates or random.random() < 0.3:
            scene = Photo([np.full((SIZE, SIZE), uniform(0, 255), np.uint8)])
        levels = random.choice(self.loose)
        width = log_uniform(28, PLATE_WIDTHS[1])
        quad = loose_quad(levels[0], width, random_view(), 56 - width * 0.4)
        paste(scene.levels[0], levels, quad, uniform(0.6, 1))
        scene.plates.append(Plate(quad, True))
        return scene

    def add_clutter(self, scene: Photo) -> None:
        levels = random.choice(self.clutter)
        quad = loose_quad(levels[0], log_uniform(24, 120), random_view(), 50)
        if is_clear(quad, scene.plates):
            paste(scene.levels[0], levels, quad, uniform(0.6, 1))

    def add_caption(self, scene: Photo) -> None:
        levels = random.choice(self.captions)
        width = levels[0].shape[1] * log_uniform(0.2, 1)
        quad = loose_quad(levels[0], width, np.diag([1, uniform(0.9, 1.4)]), 58)
        if is_clear(quad, scene.plates):
            paste(scene.levels[0], levels, quad)

    def spoil(self, luma: np.ndarray) -> np.ndarray:
        """Exposure from night to glare, blur, noise and compression."""
        harsh = random.random() < 0.3
        gamma = log_uniform(0.45, 3) if harsh else log_uniform(0.75, 1.35)
        gain = log_uniform(0.25, 1.6) if harsh else uniform(0.75, 1.15)
        curve = np.linspace(0, 1, 256) ** gamma * 255 * gain + uniform(-0.1, 0.5) * 90 * (1 - gain)
        luma = cv2.LUT(luma, curve.clip(0, 255).astype(np.uint8))
        blur = random.random()
        if blur < 0.12:
            luma = cv2.GaussianBlur(luma, (5, 5), uniform(0.5, 1.1))
        elif blur < 0.22:
            luma = cv2.blur(luma, random.choice([(3, 1), (5, 1), (1, 3)]))
        elif blur < 0.4:
            luma = cv2.addWeighted(luma, 1.7, cv2.blur(luma, (3, 3)), -0.7, 0)
        if random.random() < 0.3:
            x, y = random.randrange(512 - SIZE), random.randrange(512 - SIZE)
            noise = self.noise[y : y + SIZE, x : x + SIZE]
            luma = cv2.addWeighted(luma, 1, noise, uniform(1, 8) * gain, 0, dtype=cv2.CV_8U)
        if random.random() < 0.15:
            luma = compress(luma, random.randint(20, 80))
        return luma
