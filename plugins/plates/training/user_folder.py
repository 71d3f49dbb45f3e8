"""Reads a user's labelled folder: photos with boxed plates, crops with their text, or both."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .common import Grey, read_grey
from .datasets import Crop
from .formats import plain

LONGEST_TEXT = 12
SMALLEST_SIDE = 4
# Room left on each side of a box, as shares of its width and of its height.
MARGIN_ACROSS, MARGIN_DOWN = 0.04, 0.08


@dataclass
class UserFolder:
    photos: list[tuple[Path, list[list[float]]]] = field(default_factory=list)
    crops: list[Crop] = field(default_factory=list)
    # Crops marked "dev", which are measured and never trained on.
    dev_crops: list[Crop] = field(default_factory=list)


def cut(photo: Grey, box: list[float]) -> Grey:
    x, y, width, height = box
    across, down = width * MARGIN_ACROSS, height * MARGIN_DOWN
    edges = (x - across, y - down, x + width + across, y + height + down)
    left, top, right, bottom = (max(0, round(edge)) for edge in edges)
    crop = photo[top:bottom, left:right].copy()
    if min(crop.shape) < SMALLEST_SIDE:
        raise ValueError(f"box {box} is not [x, y, width, height] inside the picture")
    return crop


def labelled_crop(picture: Grey, printed: str) -> Crop:
    text = plain(printed.upper())
    if not 0 < len(text) <= LONGEST_TEXT:
        raise ValueError(f"'{printed}' is not 1 to {LONGEST_TEXT} letters and digits")
    return Crop(picture, text, "user")


def add_label(contents: UserFolder, folder: Path, label: dict[str, Any]) -> None:
    path, is_dev = folder / label["file"], label.get("split") == "dev"
    picture = read_grey(path)
    crops = contents.dev_crops if is_dev else contents.crops
    if "plates" not in label:
        crops.append(labelled_crop(picture, str(label["text"])))
        return
    boxed = [plate for plate in label["plates"] if "box" in plate]
    for plate in boxed:
        crop = cut(picture, plate["box"])
        if plate.get("text"):
            crops.append(labelled_crop(crop, str(plate["text"])))
    # A plate with no box would teach the detector that it is not one.
    if not is_dev and len(boxed) == len(label["plates"]):
        contents.photos.append((path, [plate["box"] for plate in boxed]))


def read_user_folder(folder: Path) -> UserFolder:
    """Raises ValueError with the file and line of the first fault."""
    labels, contents = folder / "labels.jsonl", UserFolder()
    for number, line in enumerate(labels.read_bytes().splitlines(), 1):
        try:
            if line.strip():
                add_label(contents, folder, json.loads(line))
        except KeyError as error:
            raise ValueError(f"{labels}:{number}: no {error} key") from error
        except (TypeError, ValueError) as error:
            raise ValueError(f"{labels}:{number}: {error}") from error
    if not contents.photos and not contents.crops:
        raise ValueError(f"{labels}: nothing to train on")
    return contents
