"""Things that look like plates and are not: clocks, captions, signs, badges, grilles."""

import random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .common import DIGITS, LETTERS
from .fonts import font_files

WORDS = (
    "STOP EXIT ENTRY PARKING ONLY SLOW TAXI POLICE OPEN SALE PRIVATE NO WAY ONE ROAD STREET AVE "
    "GATE LANE CAMERA FRONT DOOR YARD TURBO HYBRID DIESEL SPORT LIMITED EXPRESS SERVICE PLUMBING "
    "DELIVERY HOTEL CAFE BUS SCHOOL ZONE TOLL CAUTION KEEP CLEAR SPEED LIMIT RESERVED VISITORS "
    "TRANSPORT RENTAL DANGER WELCOME NORTH SOUTH CENTRE MARKET FIRE AMBULANCE FOR THE AND CALL "
    "TOYOTA HONDA FORD NISSAN SUZUKI VOLVO SCANIA ISUZU HYUNDAI RENAULT DODGE MAZDA FIAT KIA"
)
BADGES = ("#x#", "@@#", "###@", "@-###", "#.# @@@", "@@@ ###", "@#", "####", "#/##/##", "$##.##")
PHONES = ("0### ### ####", "(###) ###-####", "1-800-###-####", "0#### ######", "###-###-####")
CLOCKS = ("20##-0#-1# 1#:3#:4#", "0#/2#/20## 0#:1#:5# PM", "1#:2#:0#", "2#.0#.20## Mon 1#:4#")
CAPTIONS = ("CAM 0#", "CH#", "Camera 0#", "IPC", "##@#####@", "@@@####", "## km/h", "@@## @@@")
FAMILIES = ("DejaVuS", "Liberation", "Roboto", "OpenSans", "RG2014", "Nimbus", "Play", "Dot", "Lob")
FONTS = [path for name, path in font_files().items() if name.startswith(FAMILIES)]


def fill(pattern: str) -> str:
    """Replaces each # with a digit and each @ with a letter."""
    choices = {"#": DIGITS, "@": LETTERS}
    return "".join(random.choice(choices.get(mark, mark)) for mark in pattern)


def words(most: int) -> str:
    text = " ".join(random.choices(WORDS.split(), k=random.randint(1, most)))
    return random.choice([text, text, text.title()])


def lettering(text: str) -> np.ndarray:
    """The text as a mask, with a small margin."""
    font = ImageFont.truetype(random.choice(FONTS), 24)
    measure = ImageDraw.Draw(Image.new("L", (1, 1)))
    left, top, right, bottom = measure.textbbox((0, 0), text, font, align="center")
    mask = Image.new("L", (int(right - left) + 10, int(bottom - top) + 10))
    ImageDraw.Draw(mask).text((5 - left, 5 - top), text, 255, font, align="center")
    return np.asarray(mask)


def contrasting_shades() -> tuple[int, int]:
    dark, light = random.randint(0, 90), random.randint(170, 255)
    return random.choice([(dark, light), (light, dark)])


def caption() -> np.ndarray:
    """A camera's burnt-in text, as luma and alpha: bare, outlined or on a band."""
    parts = [fill(random.choice(CLOCKS)), fill(random.choice(CAPTIONS)), words(1)]
    count = random.randint(1, 3)
    mask = lettering("  ".join(random.sample(parts, count)))
    ink = mask if random.random() < 0.8 else 255 - mask
    style = random.random()
    if style < 0.35 and count > 1:
        return np.dstack([ink, np.maximum(mask, random.choice([128, 255]))])
    if style < 0.7:
        return np.dstack([ink, cv2.dilate(mask, np.ones((4, 4), np.uint8))])
    return np.dstack([np.full_like(mask, random.choice([255, 255, 210, 0])), mask])


def livery() -> np.ndarray:
    """Lettering painted or fixed on bodywork."""
    text = random.choice([fill(random.choice(BADGES)), fill(random.choice(PHONES)), words(2)])
    mask = lettering(text)
    return np.dstack([np.full_like(mask, contrasting_shades()[0]), mask])


def sign() -> np.ndarray:
    lines = [words(2) for _ in range(random.randint(1, 3))]
    if random.random() < 0.3:
        lines[-1] = fill(random.choice(PHONES))
    if len(lines) == 1 and len(lines[0]) < 10:  # a short word on a board could be a vanity plate
        lines.append(words(2).title())
    mask = np.pad(lettering("\n".join(lines)), random.randint(0, 14))
    if random.random() < 0.5:
        cv2.rectangle(mask, (2, 2), (mask.shape[1] - 3, mask.shape[0] - 3), 255, 2)
    ink, board = contrasting_shades()
    luma = (board + mask / 255 * (ink - board)).astype(np.uint8)
    return np.dstack([luma, np.full_like(luma, 255)])


def grille() -> np.ndarray:
    """Bars or panes in a frame: vents, fences and windows."""
    bars, ground = contrasting_shades()
    luma = np.full((random.randint(24, 64), 128), ground, np.uint8)
    for view in random.choice([[luma], [luma.T], [luma.T], [luma, luma.T]]):
        period = random.randint(5, random.choice([14, 30]))
        view[np.arange(len(view)) % period < random.uniform(0.15, 0.6) * period] = bars
    rings, radius = random.choice([0, 0, 1, 1, 2, 4]), random.randint(6, 11)
    for ring in range(rings):  # a maker's emblem
        centre = (64 + (2 * ring + 1 - rings) * radius * 3 // 4, len(luma) // 4)
        cv2.circle(luma, centre, radius, random.randint(170, 255), 2)
    luma = np.pad(luma, random.randint(0, 6), constant_values=random.choice([bars, ground]))
    return np.dstack([luma, np.full_like(luma, 255)])
