"""Inputs of any size. Where the count is the point, each item is tiny.

Large ones are never held here, since a child's peak memory starts at its parent's.
"""

import functools
import json
import math
import os
import tempfile
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from measure import ROOT, VIGIL, cost

Command = Sequence[str | Path]
Stages = dict[str, dict[str, Any]]

STILL = ROOT / "testdata/stills/near.jpg"
TINY = ROOT / "tests/fuzz/corpus/jpeg/grey.jpg"
FIELDS = {"id": "text", "plate": "text", "confidence": "double", "box": "box", "frame": "blob"}


def fresh() -> Path:
    """A new folder in the suite's own, which is the current one."""
    return Path(tempfile.mkdtemp(dir=".")).resolve()


def written(name: str, *parts: Iterable[str]) -> Path:
    path = fresh() / name
    with path.open("w") as file:
        file.writelines(chain(*parts))
    return path


def config(stages: Stages) -> Path:
    return written("config.yaml", json.dumps({"stages": stages}, default=str))


def run(**stages: dict[str, Any]) -> Command:
    return [VIGIL, "run", config(stages)]


def plate(number: int) -> str:
    return f"AB{number * 7919 % 10_000_000:07}"


def scaled(pixels: int) -> Command:
    unit = max(1, round(math.sqrt(pixels / 144) / 2)) * 2
    return "-vf", f"scale={16 * unit}:{9 * unit}:flags=fast_bilinear"


@functools.cache
def picture(pixels: int) -> Path:
    path = fresh() / "picture.jpg"
    cost(["ffmpeg", "-i", STILL, *scaled(pixels), "-q", "5", path])
    return path


@functools.cache
def clip(pixels: int) -> Path:
    """Ten frames of H.264 with a car in them."""
    path = fresh() / "clip.mp4"
    source = "-ss", "7", "-i", ROOT / "testdata/traffic.mp4", "-frames", "10"
    cost(["ffmpeg", *source, *scaled(pixels), "-preset", "ultrafast", path])
    return path


@functools.cache
def folder(count: int, original: Path = TINY) -> Path:
    path = fresh()
    for number in range(count):
        if number % 10_000:  # a file can have only so many links
            os.link(path / f"{number - number % 10_000}.jpg", path / f"{number}.jpg")
        else:
            (path / f"{number}.jpg").write_bytes(original.read_bytes())
    return path


@functools.cache
def sightings(count: int, cameras: int = 1) -> dict[str, Any]:
    """A `jsonl` stage's options: a new plate every second, in a tiny picture."""
    path = fresh() / "sightings.jsonl"
    with path.open("w") as file:
        for number in range(count):
            seen = {"camera": f"c{number % cameras}", "time": 1_800_000_000 + number}
            read = {"id": str(number), "plate": plate(number), "confidence": 0.99}
            where = {"box": [5 + number % 7, 8, 20, 6], "frame": {"path": str(TINY)}}
            print(json.dumps(seen | read | where), file=file)
    return {"path": path, "fields": FIELDS}


@functools.cache
def document(length: int) -> Path:
    return written("a.xml", "<a>", repeat("<b>some words</b>", length // 17), "<c>end</c></a>")


@functools.cache
def watchlist(count: int) -> Path:
    return written("list.csv", "plate,note\n", (f"{plate(n)},x\n" for n in range(count)))


def new_archive(count: int) -> Path:
    """Rows of a table `visits`, each with a small blob of its own."""
    path = fresh() / "archive"
    own = {"fields": {"frame": "to_blob(plate)"}}
    cost(run(jsonl=sightings(count), map=own, archive={"folder": path, "table": "visits"}))
    return path


archive = functools.cache(new_archive)


def archive_copy(count: int) -> Path:
    path = fresh() / "archive"
    cost([VIGIL, "archive", "backup", archive(count), path])
    return path
