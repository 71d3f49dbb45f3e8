"""Lettering that is no plate: clocks, captions, phone numbers, badges and signs."""

from random import Random

import cv2

from .common import DIGITS, Grey, chance
from .fonts import pick_typeface, set_line
from .plates import CAPTIONS, Face, caption

NUMBERS = (
    "##:##:##|##:##|20##-##-##|##-##-20##|##.##.20##|##:##:## PM|##-## ##:##|20##-##-## ##:##"
    "|0### ### ###|###-###-####|1-800-###-####|0#### ######|###.###.####|TEL ###-####|CAM ##"
    "|#/##/##|##/##/20##|##/##|CAMERA #|## KMH|#.##|####|###|##|#"
)
WORDS = (
    "STOP EXIT TAXI POLICE SLOW AHEAD ONLY PARKING SALE OPEN HOTEL SPEED LIMIT ROAD STREET ENTRY "
    "YIELD SCHOOL ZONE TOYOTA HONDA FORD NISSAN SUZUKI VOLVO SCANIA TURBO HYBRID DIESEL SPORT 4X4 "
    "TDI EXPRESS SERVICE TRANSPORT AMBULANCE FIRE BUS CAFE CAUTION DANGER GATE DRIVEWAY FRONT WAY"
)


def word(rng: Random) -> str:
    if chance(rng, 0.3):
        return rng.choice(WORDS.split())
    sounds = ("BCDFGHKLLMMNNPRRSSTTVWXZ", "AAEEEIOOUY")
    first = rng.randrange(2)
    return "".join(
        rng.choice(sounds[(first + index) % 2 if chance(rng, 0.8) else 0])
        for index in range(rng.randint(4, 10))
    )


def lettering(rng: Random) -> Grey:
    face = pick_typeface(rng, rng.choice(["sans", "sans", "sans", "fancy", "din"]))
    if chance(rng, 0.33):
        pattern = rng.choice(NUMBERS.split("|"))
        return set_line(rng, face, "".join(rng.choice(DIGITS) if c == "#" else c for c in pattern))
    if chance(rng, 0.2):
        return caption(rng.randrange(CAPTIONS))
    return set_line(rng, face, " ".join(word(rng) for _ in range(rng.choice([1, 1, 1, 2]))))


def render_lookalike(rng: Random, backdrop: Grey) -> Grey:
    """One to three lines, straight on the backdrop or on a plain board."""
    picture = cv2.resize(backdrop, (160, 60))
    if chance(rng, 0.6):
        picture = cv2.convertScaleAbs(picture, None, rng.uniform(0, 0.3), rng.randint(0, 220))
    paper = int(picture.mean())
    face = Face(picture, paper, rng.randint(0, 50) if paper > 130 else rng.randint(190, 255))
    lines = rng.choice([1, 1, 1, 1, 2, 3])
    for line in range(lines):
        side, slack = rng.uniform(-0.03, 0.12), rng.uniform(0.08, 0.28)
        box = (side, (line + slack) / lines, 1 - side, (line + 1 - slack) / lines)
        mask = lettering(rng)
        if chance(rng, 0.4):  # a badge's shadow, or a caption's outline
            left, top, right, bottom = box
            face.stamp(
                mask, (left + 0.008, top + 0.03, right + 0.008, bottom + 0.03), 255 - face.ink
            )
        face.stamp(mask, box, face.ink)
    return picture
