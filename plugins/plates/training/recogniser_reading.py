"""Reads crops with an exported recogniser."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np
import torch

from .common import ALPHABET, Floats, Grey
from .export import open_session
from .recogniser_net import HEIGHT, WIDTH

LOOK_ALIKES = {"O": "0", "I": "1"}


@dataclass(frozen=True)
class Reading:
    text: str
    probability: float
    readable: float


def fold(text: str) -> str:
    return "".join(LOOK_ALIKES.get(character, character) for character in text)


def log_odds(probabilities: list[float]) -> Floats:
    clipped = np.clip(probabilities, 1e-6, 1 - 1e-6)
    return np.log(clipped / (1 - clipped))


def stretch(picture: Grey) -> Grey:
    """To the model's size, averaging along an axis that shrinks."""
    for size in ((WIDTH, len(picture)), (WIDTH, HEIGHT)):
        shrinks = size[0] * size[1] < picture.size
        how = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
        picture = cv2.resize(picture, size, interpolation=how)
    return picture


def text_probability(steps: Floats, text: str) -> float:
    classes = torch.tensor([ALPHABET.index(character) + 1 for character in text], dtype=torch.long)
    logs = torch.from_numpy(steps).clamp(min=1e-12).log()
    loss = torch.nn.functional.ctc_loss(logs, classes, [len(steps)], [len(text)], reduction="sum")
    return float((-loss).exp())


def decode(steps: Floats) -> tuple[str, float]:
    """The best path's text, and its probability with O taken as 0 and I as 1."""
    folded = steps.copy()
    for letter, digit in LOOK_ALIKES.items():
        folded[:, ALPHABET.index(digit) + 1] += folded[:, ALPHABET.index(letter) + 1]
        folded[:, ALPHABET.index(letter) + 1] = 0
    text = "".join(ALPHABET[index - 1] for index, _ in groupby(steps.argmax(1)) if index)
    return text, text_probability(folded, fold(text))


class Reader:
    def __init__(self, path: Path) -> None:
        self.session = open_session(path)

    def read(self, picture: Grey) -> Reading:
        characters, readable = self.session.run(None, {"crops": stretch(picture)[None, None]})
        return Reading(*decode(characters[0]), float(readable[0]))

    def confidences(self, readings: list[Reading]) -> Floats:
        metadata = self.session.get_modelmeta().custom_metadata_map
        odds = log_odds([reading.probability for reading in readings])
        odds = float(metadata["confidence_slope"]) * odds + float(metadata["confidence_bias"])
        return np.array([reading.readable for reading in readings]) / (1 + np.exp(-odds))
