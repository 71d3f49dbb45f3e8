"""Typefaces as cached glyph masks, and lines of text set from them."""

import subprocess
from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from .common import ALPHABET, DATA, Grey, chance
from .strokes import stroke_typeface

Typeface = dict[str, Grey]
HEIGHT = 48
STROKE_TYPEFACES = 400

FAMILIES = {
    "fe": "GL-Nummernschild-Eng GL-Nummernschild-Mtl",
    "din": "OSP-DIN osifont RG2014B RG2014C RG2014D routed-gothic routed-gothic-narrow "
    "BebasNeue-Regular BebasNeue-Bold BebasNeue-Book RobotoCondensed-Medium PTN77F",
    "sans": "LiberationSans-Bold LiberationSans-Regular LiberationSansNarrow-Bold NimbusSans-Bold "
    "NimbusSans-Regular NimbusSansNarrow-Bold Roboto-Medium Roboto-Bold RobotoCondensed-Bold "
    "RobotoCondensed-Regular DejaVuSans-Bold DejaVuSans OpenSans-Semibold PTS75F RG2014E "
    "Play-Bold Play-Regular B612-Bold URWGothic-Demi LeagueSpartan-SemiBold OCRB",
    "fancy": "LiberationSerif-Bold LiberationSerif-BoldItalic C059-Bold URWBookman-Demi P052-Bold "
    "LiberationSans-BoldItalic RobotoCondensed-MediumItalic LiberationMono-Bold PTM75F "
    "DejaVuSansMono-Bold LiberationSerif-Regular NimbusSansNarrow-BoldOblique C059-Roman",
}
SCRIPTS = ("lobster", "Z003-MediumItalic", "C059-BdIta", "LiberationSerif-Bold", "Roboto-Bold")
SYMBOLS = "☀☂☃★☎☘☠☢☤☮☯☸☺♔♕♘♚♛♞♠♣♥♦♨♫♻♿⚓⚔⚖⚘⚙⚛⚜✈✌✍✠✪✵✿❀❁❄❖❦❧"


@cache
def font_files() -> dict[str, Path]:
    listed = subprocess.check_output(["fc-list", "-f", "%{file}\n"], text=True).splitlines()
    files = [*map(Path, listed), *DATA.glob("fonts/*")]
    return {file.stem: file for file in files if file.suffix in (".ttf", ".otf")}


def ink(text: str, font: str, size: int) -> Grey:
    """The text as a mask, trimmed to its ink."""
    face = ImageFont.truetype(font_files()[font], size)
    left, top, right, bottom = map(int, face.getbbox(text))
    canvas = Image.new("L", (right - left + 2, bottom - top + 2))
    ImageDraw.Draw(canvas).text((1 - left, 1 - top), text, 255, face)
    return np.asarray(canvas.crop(canvas.getbbox()))


@cache
def font_typeface(font: str) -> Typeface:
    masks = {character: ink(character, font, 96) for character in ALPHABET}
    scale = HEIGHT / len(masks["H"])
    return {
        character: cv2.resize(
            mask, (max(3, round(mask.shape[1] * scale)), HEIGHT), interpolation=cv2.INTER_AREA
        )
        for character, mask in masks.items()
    }


def pick_typeface(rng: Random, family: str) -> Typeface:
    """A typeface of a family in FAMILIES, or of "stroke": die-stamped letters that we draw."""
    if family == "stroke":
        return stroke_typeface(rng.randrange(STROKE_TYPEFACES), HEIGHT)
    # The FE typeface comes with the data, not with Debian.
    present = [font for font in FAMILIES[family].split() if font in font_files()]
    return font_typeface(rng.choice(present)) if present else pick_typeface(rng, "stroke")


@cache
def symbol(character: str) -> Grey:
    return ink(character, "DejaVuSans", 56)


def slashed(glyph: Grey) -> Grey:
    width = glyph.shape[1]
    ends = (width * 3 // 4, HEIGHT // 4), (width // 4, HEIGHT * 3 // 4)
    return cv2.line(glyph.copy(), *ends, 255, 3)


def emblem(rng: Random, width: int) -> Grey:
    """A seal, shield or state outline that stands between groups of characters."""
    if chance(rng, 0.3):
        return cv2.resize(symbol(rng.choice(SYMBOLS)), (width, HEIGHT))
    mask = np.zeros((HEIGHT, width), np.uint8)
    radius, shade = width // 2 - 1, rng.randint(70, 255)
    if chance(rng, 0.35):
        for y in rng.choice([(12, 36), (24,), (34,)]):
            cv2.circle(mask, (width // 2, y), min(radius, 10), shade, rng.choice([-1, 2]))
        return mask
    angles = np.linspace(0, 2 * np.pi, rng.randint(5, 12), endpoint=False)
    reach = np.array([rng.uniform(0.4, 1) for _ in angles])
    tall = rng.uniform(7, 23)
    outline = np.stack([width / 2 + np.cos(angles) * reach * radius, 24 + np.sin(angles) * tall], 1)
    cv2.fillPoly(mask, [outline.astype(np.int32)], shade)
    cv2.circle(mask, (width // 2, rng.randint(18, 30)), rng.randint(0, 4), rng.randint(0, 255), -1)
    return mask


def separator(rng: Random, mark: str, em: int) -> Grey:
    """A space, dash, full stop, colon, slash, "+" (a centred dot) or "~" (an emblem)."""
    if mark == "~":
        return emblem(rng, round(em * rng.uniform(0.6, 1.3)))
    if mark == "/":
        return cv2.line(np.zeros((HEIGHT, em // 2), np.uint8), (em // 2, 0), (0, HEIGHT), 255, 5)
    low, high = {" ": (0.2, 0.8), "_": (0.5, 1.9), "-": (0.3, 0.6)}.get(mark, (0.2, 0.3))
    mask = np.zeros((HEIGHT, max(2, round(em * rng.uniform(low, high)))), np.uint8)
    for top in {"-": (21,), "+": (21,), ".": (41,), ":": (12, 36)}.get(mark, ()):
        mask[top : top + 6] = 255
    return mask


def stacked(face: Typeface, characters: str, em: int) -> Grey:
    """Small characters one above the other, in the place of one."""
    mask = np.zeros((HEIGHT, round(em * 0.6)), np.uint8)
    step = HEIGHT // len(characters)
    for index, character in enumerate(characters):
        size = (mask.shape[1] // (3 if character in "I1" else 1), step - 3)
        glyph = cv2.resize(face[character], size, interpolation=cv2.INTER_AREA)
        mask[index * step + 1 : (index + 1) * step - 2, : size[0]] = glyph
    return cv2.dilate(mask, np.ones((2, 2), np.uint8))


def set_line(rng: Random, face: Typeface, text: str) -> Grey:
    """A mask of the text, HEIGHT high. Lower-case runs are stacked."""
    em = face["8"].shape[1]
    gap = max(2, round(em * rng.uniform(0.06, 0.32)))
    pitch = em if chance(rng, 0.6) else 0
    small = "".join(filter(str.islower, text))
    pieces = []
    for mark in text.replace(small, "^") if small else text:
        if mark in face:
            glyph = face[mark]
            side = max(0, pitch - glyph.shape[1]) // 2
        else:
            glyph = stacked(face, small.upper(), em) if mark == "^" else separator(rng, mark, em)
            side = 0
        pieces.append((glyph, side))
    line = np.zeros((HEIGHT, sum(g.shape[1] + 2 * side + gap for g, side in pieces)), np.uint8)
    x = gap // 2
    for glyph, side in pieces:
        line[:, x + side : x + side + glyph.shape[1]] = glyph
        x += glyph.shape[1] + 2 * side + gap
    if chance(rng, 0.25):
        line = cv2.dilate(line, np.ones((rng.randint(1, 3), rng.randint(1, 3)), np.uint8))
    return line
