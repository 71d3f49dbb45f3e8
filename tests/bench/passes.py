"""Clips of real photographs of cars, moved one after another across a still background."""

import json
import random
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageFilter

BACKGROUND = Path(__file__).resolve().parents[2] / "testdata" / "stills" / "empty.jpg"
PAUSE_S = 0.6  # between one car and the next


@dataclass
class Car:
    text: str
    image: Image.Image  # with the plate in its middle
    plate_width: float


@dataclass
class Conditions:
    name: str
    seconds: float = 1.2  # for the plate to cross the picture
    fps: int = 25
    far: float = 0.05  # the plate's share of the picture's width, at first...
    near: float = 0.10  # ...and at last
    size: tuple[int, int] = (960, 540)
    filters: str = "noise=c0s=5:c0f=t"  # ffmpeg's
    crf: int = 26


def cars(folder: Path, count: int) -> list[Car]:
    """From a folder of photos with a labels.jsonl, those with one plate and room around it."""
    found = []
    for line in (folder / "labels.jsonl").read_text().splitlines():
        label = json.loads(line)
        if len(label["plates"]) != 1:
            continue
        x, y, width, height = label["plates"][0]["box"]
        middle, level = x + width / 2, y + height / 2
        cut = middle - 2 * width, level - 1.2 * width, middle + 2 * width, level + 1.2 * width
        with Image.open(folder / label["file"]) as photo:
            fits = min(cut) >= 0 and cut[2] <= photo.width and cut[3] <= photo.height
            if fits and width >= 60:
                found.append(Car(label["plates"][0]["text"], photo.crop(cut).convert("RGB"), width))
        if len(found) == count:
            break
    return found


def street(size: tuple[int, int]) -> Image.Image:
    return Image.open(BACKGROUND).convert("RGB").resize(size).filter(ImageFilter.SMOOTH)


def placed(scene: Image.Image, car: Car, x: float, y: float, plate_width: float) -> Image.Image:
    """A copy of the scene with the car's plate at this place and size, given in fractions."""
    scale = plate_width * scene.width / car.plate_width
    size = round(car.image.width * scale), round(car.image.height * scale)
    corner = round(x * scene.width - size[0] / 2), round(y * scene.height - size[1] / 2)
    frame = scene.copy()
    frame.paste(car.image.resize(size, Image.Resampling.BILINEAR), corner)
    return frame


def traffic(fleet: list[Car], conditions: Conditions) -> Iterator[Image.Image]:
    """Each car takes `seconds + PAUSE_S`; some come down the picture and some cross it."""
    scene, rng = street(conditions.size), random.Random(1)
    paths = [((0.4, 0.2), (0.55, 1.05)), ((-0.03, 0.5), (1.03, 0.7)), ((1.03, 0.4), (0.2, 1.05))]
    delays = [rng.uniform(0.2, PAUSE_S) for _ in fleet]
    turn = conditions.seconds + PAUSE_S
    for number in range(round(len(fleet) * turn * conditions.fps)):
        index, since = divmod(number / conditions.fps, turn)
        done = (since - delays[int(index)]) / conditions.seconds
        if not 0 <= done <= 1:
            yield scene
            continue
        (x0, y0), (x1, y1) = paths[int(index) % len(paths)]
        width = conditions.far + (conditions.near - conditions.far) * done
        yield placed(scene, fleet[int(index)], x0 + (x1 - x0) * done, y0 + (y1 - y0) * done, width)


def encode(frames: Iterable[Image.Image], conditions: Conditions, path: Path) -> None:
    width, height = conditions.size
    command = (
        f"ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {conditions.fps} "
        f"-i - -vf format=yuv420p,{conditions.filters} -c:v libx264 -preset ultrafast "
        f"-crf {conditions.crf} -threads 1"
    ).split()
    with subprocess.Popen([*command, path], stdin=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin
        for frame in frames:
            ffmpeg.stdin.write(frame.tobytes())
    if ffmpeg.returncode:
        path.unlink(missing_ok=True)
        raise RuntimeError(f"{path}: ffmpeg failed")


def folded(plate: str) -> str:
    return plate.replace("O", "0").replace("I", "1")
