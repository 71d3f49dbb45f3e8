"""What reading files, recording and replaying cost, with no analysis behind them."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import CACHE, ROOT, VIGIL, Cost, Row, cost

from suites.video import REPEAT, Clip

READ_ONLY = """
stages:
  camera: {source: "${source}"}
  filter: {where: "number < 0"}
  print:
"""


def read(source: Path, threads: int, repeat: int = REPEAT) -> Cost:
    config = CACHE / "read-only.yaml"
    config.write_text(READ_ONLY)
    options = ["--set", f"source={source}", "--threads", str(threads)]
    return cost([VIGIL, "run", config, *options], repeat)


def video(clip: Clip) -> Iterator[Row]:
    bare = clip.decode()
    for threads in (1, 2):
        run = read(clip.looped, threads)
        yield Row(
            f"1080p H.264 file, {threads} of 2 cores",
            f"{clip.ms(run):.2f} ms a frame, {run.cpu / bare.cpu:.2f} times; "
            f"{clip.frames / run.wall:.0f} frames a second",
            f"avdec_h264: {clip.ms(bare):.2f} ms; {clip.frames / bare.wall:.0f} a second",
            "at most 1.1 times",
            run.cpu <= 1.1 * bare.cpu,
        )


def recording(clip: Clip, folder: Path) -> Iterator[Row]:
    tape = folder / "tape"
    recorded = cost([VIGIL, "record", clip.looped, tape])
    yield Row("Recording it", f"{clip.ms(recorded):.2f} ms a frame")
    yield Row("Replaying it", f"{clip.ms(read(tape, 1)):.2f} ms a frame")


def stills(folder: Path) -> Iterator[Row]:
    picture = (ROOT / "testdata" / "stills" / "near.jpg").read_bytes()
    made = 0
    for count in (10_000, 100_000):
        for number in range(made, count):
            original = folder / f"{number - number % 1000}.jpg"
            if number % 1000:
                os.link(original, folder / f"{number}.jpg")
            else:
                original.write_bytes(picture)
        made = count
        run = read(folder, 2, repeat=1)
        measured = f"{1e6 * run.cpu / count:.0f} µs a file; {run.peak_bytes / 1e6:.0f} MB"
        yield Row(f"A folder of {count:,} JPEGs", measured)


def rows() -> Iterator[Row]:
    clip = Clip("light.mp4", 15, loops=4)
    yield from video(clip)
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        yield from recording(clip, Path(folder))
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        yield from stills(Path(folder))
