"""Draws clean, upright, grey plates. `augment` makes them look photographed."""

from dataclasses import dataclass
from functools import cache
from random import Random

import cv2
import numpy as np

from .common import LETTERS, Grey, chance
from .fonts import SCRIPTS, SYMBOLS, Typeface, emblem, ink, pick_typeface, set_line, slashed, symbol
from .formats import Format, compose, pick_format, plain

CAPTIONS = 300
# Left, top, right and bottom, as fractions of the plate.
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Plate:
    picture: Grey
    text: str
    rows: int
    text_box: Box


@dataclass
class Face:
    """A plate being drawn. Positions on it are fractions of its size."""

    picture: Grey
    paper: int
    ink: int

    def stamp(self, mask: Grey, box: Box, shade: int) -> None:
        """Paints through the mask, stretched over (left, top, right, bottom)."""
        height, width = self.picture.shape
        left, top, right, bottom = box
        region = self.picture[
            max(0, round(top * height)) : max(0, round(bottom * height)),
            max(0, round(left * width)) : max(0, round(right * width)),
        ]
        if region.size:
            if len(mask) > 2 * len(region):
                mask = cv2.pyrDown(mask)
            cover = cv2.resize(mask, region.shape[::-1]) * np.float32(1 / 255)
            region[:] = region + cover * (np.float32(shade) - region)

    def fill(self, box: Box, shade: int) -> None:
        height, width = self.picture.shape
        left, top, right, bottom = box
        corners = (int(left * width), int(top * height)), (int(right * width), int(bottom * height))
        cv2.rectangle(self.picture, *corners, shade, -1)

    def write(self, mask: Grey, middle: float, top: float, bottom: float, shade: int) -> None:
        """Stamps a line of small print, centred on `middle`, at about its own proportions."""
        height, width = self.picture.shape
        half = min(0.42, (bottom - top) * height / len(mask) * mask.shape[1] / width / 2)
        self.stamp(mask, (middle - half, top, middle + half, bottom), shade)

    def between(self, part: float) -> int:
        return round(self.paper + part * (self.ink - self.paper))


@cache
def caption(seed: int) -> Grey:
    """Small print, such as a state's name, a slogan or a dealer."""
    rng = Random(seed)
    words = ["".join(rng.choices(LETTERS + "AEIO" * 3, k=rng.randint(4, 9))) for _ in range(3)]
    text = " ".join(words[: rng.choice([1, 1, 2, 2, 3])])
    if chance(rng, 0.4):
        return ink(text.title(), rng.choice(SCRIPTS), 24)
    return cv2.pyrDown(set_line(rng, pick_typeface(rng, rng.choice(["sans", "fancy"])), text))


def draw_graphics(rng: Random, face: Face) -> None:
    """Scenery behind the text, and registration stickers in the corners."""
    height, width = face.picture.shape
    cells = np.frombuffer(rng.randbytes(32), np.uint8).reshape(4, 8)
    cloud = cv2.resize(cells, (width, height), interpolation=cv2.INTER_CUBIC)
    if chance(rng, 0.5):
        cloud = cv2.threshold(cloud, rng.randint(120, 220), 255, cv2.THRESH_BINARY)[1]
    face.stamp(cloud, (0, rng.choice([0, 0, 0.6]), 1, 1), face.between(rng.uniform(0.05, 0.45)))
    if chance(rng, 0.4):
        face.stamp(
            symbol(rng.choice(SYMBOLS)), (0.35, 0.1, 0.65, 0.9), face.between(rng.uniform(0.2, 0.6))
        )
    for left in (0.03, 0.83):
        if chance(rng, 0.5):
            top = rng.choice([0.04, 0.04, 0.8])
            face.fill((left, top, left + 0.14, top + 0.17), rng.randint(30, 240))
            month = caption(rng.randrange(CAPTIONS))[:, :40]
            face.stamp(month, (left, top, left + 0.13, top + 0.15), rng.randint(0, 255))


def draw_logo(rng: Random, face: Face, top: float, bottom: float) -> tuple[float, float]:
    """A picture at one side. Returns the left and right of the room that remains."""
    size = rng.uniform(0.16, 0.3)
    left, room = (
        (0.03, (0.04 + size, 0.96)) if chance(rng, 0.75) else (0.97 - size, (0.04, 0.96 - size))
    )
    box = (left, top + rng.uniform(-0.1, 0.1), left + size, bottom + rng.uniform(-0.1, 0.1))
    face.stamp(symbol(rng.choice(SYMBOLS)), box, face.between(rng.uniform(0.5, 1)))
    return room


def draw_band(rng: Random, face: Face, left: float, right: float) -> None:
    """The strip at the side with a country's code."""
    shade = face.ink
    if chance(rng, 0.65):
        face.fill((left, 0, right, 1), rng.randint(40, 130))
        shade = 220
    face.stamp(emblem(rng, 30), (left + 0.01, 0.12, right - 0.01, 0.5), shade)
    code = caption(rng.randrange(CAPTIONS))[:, : rng.randint(20, 60)]
    face.stamp(code, (left + 0.015, 0.58, right - 0.01, rng.uniform(0.72, 0.86)), shade)


def draw_small_print(rng: Random, face: Face, top: float, bottom: float) -> None:
    """A caption between two heights, sometimes reversed out of a stripe."""
    shade, slack = face.between(rng.uniform(0.5, 1)), (bottom - top) * rng.uniform(0.1, 0.27)
    if chance(rng, 0.25):
        face.fill((0, top, 1, bottom - slack / 2), shade)
        shade = face.paper
    face.write(caption(rng.randrange(CAPTIONS)), 0.5, top + slack, bottom - slack, shade)


def draw_date(rng: Random, face: Face, typeface: Typeface, top: float) -> None:
    """The month and year of expiry, under an Indonesian registration."""
    date = f"{rng.randint(1, 12):02}{rng.choice('++. ')}{rng.randint(10, 35)}"
    mask = set_line(rng, typeface, date)
    middle, half = rng.choice([0.5, 0.5, 0.55, 0.68]), rng.uniform(0.1, 0.19)
    if chance(rng, 0.2):
        face.fill((0, top - 0.03, 1, top - 0.025), face.ink)
    bottom = min(0.93, top + rng.uniform(0.14, 0.24))
    face.stamp(mask, (middle - half, top, middle + half, bottom), face.ink)


def draw_bolts(rng: Random, face: Face, top: float, bottom: float) -> None:
    """Two bolts, with their rust, driven through the row of text."""
    height, width = face.picture.shape
    y, shade = rng.uniform(top, (top + bottom) / 2), face.between(rng.uniform(0.4, 1))
    for x in (rng.uniform(0.17, 0.36), rng.uniform(0.62, 0.8)):
        across, down = (rng.uniform(2.5, 5.5) / side for side in (width, height))
        face.stamp(emblem(rng, 40), (x - across, y - down, x + across, y + down * 1.5), shade)


def draw_fittings(rng: Random, face: Face) -> None:
    """The pressed rim, a holder's frame, and screws, which may sit on the text."""
    height, width = face.picture.shape
    if chance(rng, 0.65):
        inset = rng.randint(0, 3)
        corner = (width - 1 - inset, height - 1 - inset)
        shade = face.between(rng.uniform(0.4, 1))
        cv2.rectangle(face.picture, (inset, inset), corner, shade, rng.randint(1, 2))
    if chance(rng, 0.25):
        shade = rng.choice([15, 30, 60, 220])
        cv2.rectangle(face.picture, (0, 0), (width - 1, height - 1), shade, rng.randint(2, 6))
    x, shade, radius = rng.uniform(0.04, 0.35), face.between(rng.uniform(0, 1)), rng.randint(1, 4)
    for y in rng.choice(
        [(), (0.1,), (0.1, 0.9), (rng.uniform(0.15, 0.3),), (rng.uniform(0.2, 0.55),)]
    ):
        for across in (x, 1 - x):
            centre = int((across + rng.uniform(-0.03, 0.03)) * width), int(y * height)
            cv2.circle(face.picture, centre, radius, shade, -1)


def draw_row(rng: Random, face: Face, mask: Grey, box: Box) -> float:
    """One row of the registration, centred in the box, perhaps embossed or worn.

    Returns the space left on either side.
    """
    left, top, right, bottom = box
    height, width = face.picture.shape
    natural = (bottom - top) * height / len(mask) * mask.shape[1] / width
    slack = max(0, right - left - natural * rng.uniform(0.85, 1.4)) / 2
    left, right = left + slack, right - slack
    if chance(rng, 0.35):
        dx, dy = rng.choice([-1, 1]) / width, rng.choice([-1, 1, 1.6]) / height
        face.stamp(mask, (left + dx, top + dy, right + dx, bottom + dy), rng.randint(0, 255))
    if chance(rng, 0.15):
        cells = np.frombuffer(rng.randbytes(120), np.uint8).reshape(5, 24)
        wear = cv2.resize(cells, mask.shape[::-1])
        mask = cv2.multiply(mask, cv2.add(wear, rng.randint(50, 160)), scale=1 / 255)
    face.stamp(mask, (left, top, right, bottom), face.ink)
    return slack


def make(rng: Random, kind: Format, rows: list[str]) -> Plate:
    """A plate of that kind with those rows of printed text."""
    aspect = rng.uniform(*kind.aspect)
    height = round(104 / aspect**0.5)
    paper, shade = rng.randint(150, 250), rng.randint(5, 75)
    if chance(rng, kind.light_on_dark):
        paper, shade = shade, paper
    face = Face(np.full((height, round(height * aspect)), paper, np.uint8), paper, shade)
    typeface = pick_typeface(rng, rng.choice(kind.typefaces.split()))
    if kind.dated and chance(rng, 0.6):
        typeface = typeface | {"O": slashed(typeface["O"])}

    tall, middle = rng.uniform(*kind.text_height), rng.uniform(*kind.text_middle)
    leading = (1 - 2 * tall) * rng.uniform(0.2, 0.4) if len(rows) == 2 else 0
    top = middle - (tall * len(rows) + leading) / 2
    bottom = 2 * middle - top
    left = rng.uniform(0.02, 0.08)
    right = 1 - left

    if chance(rng, kind.graphics):
        draw_graphics(rng, face)
        if len("".join(rows)) < 7 and chance(rng, 0.5):
            left, right = draw_logo(rng, face, top, bottom)
    elif chance(rng, kind.band):
        left = rng.uniform(0.08, 0.13)
        draw_band(rng, face, 0, left - 0.015)
        if chance(rng, 0.12):
            right = 1 - left
            draw_band(rng, face, right + 0.015, 1)
    if chance(rng, kind.heading):
        draw_small_print(rng, face, 0, top)
    if chance(rng, kind.footer):
        draw_small_print(rng, face, bottom, 1)
    if kind.dated and chance(rng, 0.95):
        draw_date(rng, face, typeface, bottom + rng.uniform(0.05, 0.1))
    boxes = [(left, top, right, bottom)]
    if len(rows) == 2:
        split = middle - tall * (rng.uniform(0.1, 0.3) if chance(rng, 0.2) else 0)
        boxes = [
            (left, top, right, split - leading / 2),
            (left, split + leading / 2, right, bottom),
        ]
    slack = min(
        draw_row(rng, face, set_line(rng, typeface, row), box)
        for row, box in zip(rows, boxes, strict=True)
    )
    draw_fittings(rng, face)
    if chance(rng, 0.35 if kind.dated else 0.04):
        draw_bolts(rng, face, top, bottom)
    text_box = (left + slack, top, right - slack, bottom)
    return Plate(face.picture, plain("".join(rows)), len(rows), text_box)


def render(rng: Random) -> Plate:
    """A random plate from any region, about 11,000 pixels in area."""
    kind = pick_format(rng)
    return make(rng, kind, compose(rng, kind))
