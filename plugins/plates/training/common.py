"""Types, places and dice that every training module shares."""

import json
import os
from pathlib import Path
from random import Random
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Grey: TypeAlias = NDArray[np.uint8]
Floats: TypeAlias = NDArray[np.float32]
Span = tuple[float, float]

REPOSITORY = Path(__file__).resolve().parents[3]
MODELS = REPOSITORY / "plugins/plates/models"
RUNS = REPOSITORY / "runs"
DATA = Path(os.environ.get("VIGIL_DATA", REPOSITORY.parent / "shared/data"))

DIGITS = "0123456789"
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
ALPHABET = DIGITS + LETTERS


def chance(rng: Random, probability: float) -> bool:
    return rng.random() < probability


def read_grey(path: Path) -> Grey:
    picture = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) if path.is_file() else None
    if picture is None:
        raise ValueError(f"{path}: not a readable picture")
    return picture


def read_labels(folder: Path) -> list[dict[str, Any]]:
    lines = (folder / "labels.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines if line.strip()]


def may_train_on(folder: Path) -> bool:
    return "evaluate only" not in (folder / "SOURCE.md").read_text()
