"""Loads the real pictures: labelled crops, and photographs with no plate."""

from dataclasses import dataclass
from pathlib import Path

from .common import DATA, Grey, may_train_on, read_grey, read_labels

UNKNOWN_ROWS = 0


@dataclass(frozen=True)
class Crop:
    picture: Grey
    text: str
    source: str
    rows: int = UNKNOWN_ROWS


def read_crops(folder: Path, split: str) -> list[Crop]:
    return [
        Crop(read_grey(folder / label["file"]), label["text"], folder.name, label.get("rows", UNKNOWN_ROWS))
        for label in read_labels(folder)
        if label["split"] == split
    ]


def crop_folders() -> list[Path]:
    return sorted(labels.parent for labels in DATA.glob("crops/*/labels.jsonl"))


def trainable_crops(split: str) -> list[Crop]:
    """One split of every set that may be trained on."""
    folders = filter(may_train_on, crop_folders())
    return [crop for folder in folders for crop in read_crops(folder, split)]


def plateless_photographs(held_out: bool = False) -> list[Grey]:
    """Every fifth one is held out, to measure false readings."""
    files = sorted(DATA.glob("negatives/*/*.jpg"))
    return [read_grey(file) for index, file in enumerate(files) if (index % 5 == 0) == held_out]
