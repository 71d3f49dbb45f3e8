"""What light, weather, optics and compression do to a grey picture of any size."""

from functools import cache
from random import Random

import cv2
import numpy as np

from .common import Floats, Grey, chance

VARIANTS = 512
ENLARGEMENTS = (cv2.INTER_LINEAR,) * 6 + (cv2.INTER_CUBIC, cv2.INTER_NEAREST_EXACT)


@cache
def light_field(seed: int) -> Floats:
    """A gain from 0 to 1: uneven light, or the hard shadow of a bumper or a tree."""
    rng = np.random.default_rng(seed)
    if seed % 2:
        cells = rng.uniform(rng.uniform(0.3, 0.8), 1, (rng.integers(2, 4), rng.integers(2, 8)))
        return cv2.resize(cells.astype(np.float32), (128, 48), interpolation=cv2.INTER_CUBIC)
    y, x = np.mgrid[-1:1:48j, -1:1:128j]
    angle = rng.normal(0, 0.25) if seed % 4 else rng.uniform(0, 2 * np.pi)
    distance = y * np.cos(angle) + x * np.sin(angle) - rng.uniform(-0.7, 0.4)
    lit = 0.5 + 0.5 * np.tanh(distance * rng.uniform(4, 30))
    return (1 - rng.uniform(0.25, 0.7) * (1 - lit)).astype(np.float32)


@cache
def motion_kernel(seed: int) -> Floats:
    rng = Random(seed)
    angle = rng.choice([rng.gauss(0, 0.2), rng.uniform(0, np.pi)])
    reach = np.array([np.cos(angle), np.sin(angle) * 0.8]) * rng.uniform(1, 3.4)
    kernel = np.zeros((7, 7), np.uint8)
    ends = [tuple(((3 + side * reach) * 16).astype(int)) for side in (-1, 1)]
    cv2.line(kernel, *ends, 255, 1, cv2.LINE_8, 4)
    return kernel.astype(np.float32) / kernel.sum()


@cache
def grain() -> Floats:
    return np.random.default_rng(0).standard_normal((1200, 2048), np.float32)


def add_noise(rng: Random, picture: Grey, sigma: float) -> Grey:
    height, width = picture.shape
    top, left = rng.randint(0, 1200 - height), rng.randint(0, 2048 - width)
    noise = grain()[top : top + height, left : left + width]
    return cv2.addWeighted(picture, 1, noise, sigma, 0, dtype=cv2.CV_8U)


def soil(rng: Random, picture: Grey) -> Grey:
    """Specks of dirt, or streaks of rain."""
    height, width = picture.shape
    marked, shade = picture.copy(), rng.randint(0, 255)
    dx, dy = (rng.randint(-4, 4), rng.randint(5, 20)) if chance(rng, 0.3) else (1, 0)
    for _ in range(rng.randint(2, 18)):
        x, y = rng.randrange(width), rng.randrange(height)
        cv2.line(marked, (x, y), (x + dx, y + dy), shade, 1 if dy else rng.randint(1, 3))
    opacity = rng.uniform(0.3, 0.8)
    return cv2.addWeighted(marked, opacity, picture, 1 - opacity, 0)


def relight(rng: Random, picture: Grey) -> Grey:
    """Shadow, then an exposure that may be dim, flat or blown out."""
    if chance(rng, 0.5):
        gain = cv2.resize(light_field(rng.randrange(VARIANTS)), picture.shape[::-1])
        picture = cv2.multiply(picture, gain, dtype=cv2.CV_8U)
    contrast = rng.uniform(0.2, 1.1) if chance(rng, 0.85) else rng.uniform(1.1, 1.7)
    lift = rng.uniform(-10, max(20, 200 * (1 - contrast)))
    return cv2.addWeighted(picture, contrast, picture, 0, lift)


def defocus(rng: Random, picture: Grey, strength: float) -> Grey:
    """Motion, soft focus, or the bloom that thins or thickens strokes at night."""
    if chance(rng, 0.15 * strength):
        spread = rng.choice([cv2.dilate, cv2.erode])(picture, np.ones((2, 2), np.uint8))
        picture = cv2.addWeighted(spread, 0.7, picture, 0.3, 0)
    if chance(rng, 0.2 * strength):
        return cv2.filter2D(picture, -1, motion_kernel(rng.randrange(VARIANTS)))
    if chance(rng, 0.5 * strength):
        return cv2.GaussianBlur(picture, (7, 7), rng.uniform(0.5, 1.5))
    return picture


def compress(picture: Grey, quality: int) -> Grey:
    encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)


def record(rng: Random, picture: Grey) -> Grey:
    """The sensor's noise, the camera's sharpening and the encoder's blocks."""
    spread = float(cv2.meanStdDev(picture)[1][0, 0])
    if chance(rng, 0.6):
        picture = add_noise(rng, picture, spread * rng.uniform(0.02, 0.5) ** 1.5 * 0.8)
    if chance(rng, 0.25):
        amount = rng.uniform(0.5, 2)
        picture = cv2.addWeighted(picture, 1 + amount, cv2.blur(picture, (3, 3)), -amount, 0)
    if chance(rng, 0.55):
        picture = compress(picture, round(rng.triangular(8 if spread > 25 else 35, 95, 45)))
    return picture


def photograph(rng: Random, picture: Grey, scale: tuple[float, float], strength: float = 1) -> Grey:
    """The picture as a camera with `scale` times its columns and rows would give it, same size."""
    if chance(rng, 0.22):
        picture = soil(rng, picture)
    # Blur on top of the lowest resolutions would leave nothing to read.
    picture = relight(rng, defocus(rng, picture, strength * min(1, scale[0] * 1.6 - 0.3)))
    if min(scale) >= 1:
        return record(rng, picture)
    if chance(rng, 0.8):
        picture = cv2.GaussianBlur(picture, (5, 5), 0.33 / scale[0], sigmaY=0.33 / scale[1])
    small = record(rng, cv2.resize(picture, None, fx=scale[0], fy=scale[1]))
    return cv2.resize(small, picture.shape[::-1], interpolation=rng.choice(ENLARGEMENTS))
