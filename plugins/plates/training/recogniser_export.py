"""Turns a trained recogniser into the ONNX file that Vigil runs, with calibrated confidence."""

from pathlib import Path
from random import Random

import numpy as np
from torch import Tensor, nn

from .augment import photograph
from .common import ALPHABET
from .datasets import Crop
from .export import export, set_metadata
from .recogniser_net import Recogniser
from .recogniser_reading import Reader, fold, log_odds, stretch
from .recogniser_samples import Samples


class Probabilities(nn.Module):
    def __init__(self, model: Recogniser) -> None:
        super().__init__()
        self.model = model

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        characters, readable, _ = self.model(crops)
        return characters.softmax(2), readable.sigmoid()


def calibrate(reader: Reader, crops: list[Crop]) -> tuple[float, float]:
    """Platt's slope and bias. Labelled crops skew easy, so each is also read in a worse state."""
    rng = Random(0)
    readings, right = [], []
    for crop in crops:
        picture, scale = stretch(crop.picture), rng.uniform(0.25, 0.6)
        for version in (picture, photograph(rng, picture, (scale, scale))):
            readings.append(reader.read(version))
            right.append(fold(readings[-1].text) == fold(crop.text))
    odds = log_odds([reading.probability for reading in readings])
    inputs = np.stack([odds, np.ones_like(odds)], 1)
    counts = np.array([reading.readable for reading in readings])
    # Newton's method, with a pull towards "no change" that keeps a few crops from misleading it.
    unchanged, pull = np.array([1.0, 0.0]), 5
    line = np.zeros(2)
    for _ in range(25):
        expected = 1 / (1 + np.exp(-inputs @ line))
        gradient = inputs.T @ (counts * (expected - right)) + pull * (line - unchanged)
        curvature = (inputs.T * counts * expected * (1 - expected)) @ inputs + pull * np.eye(2)
        line -= np.linalg.solve(curvature, gradient)
    return float(line[0]), float(line[1])


def export_recogniser(model: Recogniser, samples: Samples, unseen: list[Crop], path: Path) -> None:
    """`unseen` are crops that the model was not trained on."""
    batches = [np.stack([plate.picture for plate in samples.batch(8)])[:, None] for _ in range(60)]
    axes = {name: {0: "count"} for name in ("crops", "characters", "readable")}
    export(Probabilities(model), batches, axes, path)
    slope, bias = calibrate(Reader(path), unseen)
    constants = {"confidence_slope": f"{slope:.4f}", "confidence_bias": f"{bias:.4f}"}
    set_metadata(path, {"alphabet": ALPHABET, **constants})
