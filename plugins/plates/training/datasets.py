"""Loads the real pictures: labelled crops, and photographs with no plate."""

from dataclasses import dataclass
from pathlib import Path

import cv2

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
        Crop(
            read_grey(folder / label["file"]),
            label["text"],
            folder.name,
            label.get("rows", UNKNOWN_ROWS),
        )
        for label in read_labels(folder)
        if label["split"] == split
    ]


def crop_folders() -> list[Path]:
    return sorted(labels.parent for labels in DATA.glob("crops/*/labels.jsonl"))


def trainable_crops(split: str) -> list[Crop]:
    """One split of every set that may be trained on."""
    folders = filter(may_train_on, crop_folders())
    return [crop for folder in folders for crop in read_crops(folder, split)]


def empty_mount(photo: Grey, box: list[float]) -> Grey:
    """The bodywork around a plate, with the plate wiped from the middle third each way."""
    x, y, width, height = box
    size, centre = (round(3 * width), round(3 * height)), (x + width / 2, y + height / 2)
    mount = cv2.resize(cv2.getRectSubPix(photo, size, centre), (240, 96))
    mount[31:65, 78:162] = mount[29].mean()
    return mount


def plate_mounts() -> list[Grey]:
    return [
        empty_mount(read_grey(labels.parent / label["file"]), label["plates"][0]["box"])
        for labels in sorted(DATA.glob("scenes/*/labels.jsonl"))
        if may_train_on(labels.parent)
        for label in read_labels(labels.parent)
        if label["split"] == "train" and label["plates"] and label["plates"][0]["box"][2] >= 50
    ]


def plateless_photographs(held_out: bool = False) -> list[Grey]:
    """Every fifth one is held out, to measure false readings."""
    files = sorted(DATA.glob("negatives/*/*.jpg"))
    return [read_grey(file) for index, file in enumerate(files) if (index % 5 == 0) == held_out]
