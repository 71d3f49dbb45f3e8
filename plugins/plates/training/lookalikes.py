"""Lettering that is no plate: clocks, captions, phone numbers, badges and signs."""

from random import Random

import cv2
import numpy as np

from .common import DIGITS, Grey, chance
from .fonts import pick_typeface, set_line
from .plates import CAPTIONS, Face, caption

NUMBERS = (
    "##:##:##|##:##|20##-##-##|##-##-20##|##.##.20##|##:##:## PM|##-## ##:##|20##-##-## ##:##"
    "|0### ### ###|###-###-####|1-800-###-####|0#### ######|###.###.####|TEL ###-####|CAM ##"
    "|CAMERA #|## KMH|#.##|##|#"
)
WORDS = (
    "STOP EXIT TAXI POLICE SLOW AHEAD ONLY PARKING SALE OPEN HOTEL SPEED LIMIT ROAD STREET ENTRY "
    "YIELD SCHOOL ZONE TOYOTA HONDA FORD NISSAN SUZUKI VOLVO SCANIA TURBO HYBRID DIESEL SPORT 4X4 "
    "TDI EXPRESS SERVICE TRANSPORT AMBULANCE FIRE BUS CAFE CAUTION DANGER GATE DRIVEWAY FRONT WAY"
)


def lettering(rng: Random) -> Grey:
    face = pick_typeface(rng, rng.choice(["sans", "sans", "sans", "fancy", "din"]))
    if chance(rng, 0.5):
        pattern = rng.choice(NUMBERS.split("|"))
        return set_line(rng, face, "".join(rng.choice(DIGITS) if c == "#" else c for c in pattern))
    if chance(rng, 0.3):
        return caption(rng.randrange(CAPTIONS))
    return set_line(rng, face, " ".join(rng.sample(WORDS.split(), rng.choice([1, 1, 2]))))


def render_lookalike(rng: Random, backdrop: Grey) -> Grey:
    """One to three lines, straight on the backdrop or on a plain board."""
    picture = cv2.resize(backdrop, (160, 60))
    if chance(rng, 0.4):
        picture = np.full_like(picture, rng.randint(0, 255))
    paper = int(picture.mean())
    face = Face(picture, paper, rng.randint(0, 50) if paper > 130 else rng.randint(190, 255))
    lines = rng.choice([1, 1, 1, 1, 2, 3])
    for line in range(lines):
        side, slack = rng.uniform(0, 0.12), rng.uniform(0.08, 0.28)
        box = (side, (line + slack) / lines, 1 - side, (line + 1 - slack) / lines)
        face.stamp(lettering(rng), box, face.ink)
    return picture
