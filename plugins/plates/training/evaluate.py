"""Prints the recogniser's accuracy on each set of dev crops, and its calibration table."""

import argparse
from itertools import pairwise
from pathlib import Path

import numpy as np

from .common import MODELS, may_train_on
from .datasets import crop_folders, read_crops
from .recogniser_reading import Reader, fold

CONFIDENCE_EDGES = (0, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99, 1)


def print_calibration(confidences: list[float], right: list[bool]) -> None:
    print("\n| Confidence | Readings | Mean confidence | Right |\n|---|---|---|---|")
    given, outcomes = np.array(confidences), np.array(right)
    for low, high in pairwise(CONFIDENCE_EDGES):
        inside = (low < given) & (given <= high)
        if inside.any():
            print(
                f"| {low} to {high} | {inside.sum()} | {given[inside].mean():.1%} "
                f"| {outcomes[inside].mean():.1%} |"
            )


def main() -> None:
    parser = argparse.ArgumentParser(prog="train evaluate", description=__doc__)
    parser.add_argument("model", type=Path, nargs="?", default=MODELS / "recogniser.onnx")
    reader = Reader(parser.parse_args().model)
    confidences: list[float] = []
    outcomes: list[bool] = []
    print("| Set | Crops | Right | Strict |\n|---|---|---|---|")
    for folder in crop_folders():
        crops = read_crops(folder, "dev")
        readings = [reader.read(crop.picture) for crop in crops]
        pairs = [(read.text, crop.text) for read, crop in zip(readings, crops, strict=True)]
        right = [fold(text) == fold(label) for text, label in pairs]
        strict = np.mean([text == label for text, label in pairs])
        print(f"| {folder.name} | {len(crops)} | {np.mean(right):.1%} | {strict:.1%} |")
        # The other sets' dev crops are what the confidence was fitted to.
        if not may_train_on(folder):
            confidences.extend(reader.confidences(readings))
            outcomes.extend(right)
    print_calibration(confidences, outcomes)


if __name__ == "__main__":
    main()
