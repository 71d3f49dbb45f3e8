"""EXIF of 10,000 camera JPEGs, beside exiv2 and ExifTool."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from measure import CACHE, ROOT, SHARED, VIGIL, Row, cost

COUNT = 10_000
EXIFTOOL_COUNT = 500  # all of them would take it half a minute
TAGS = ["Orientation", "Make", "Model", "DateTimeOriginal", "GPSLatitude", "GPSLongitude"]


def photos() -> list[Path]:
    """Links to the samples that have EXIF, in turn."""
    folder = CACHE / "exif"
    paths = [folder / f"{number:05}.jpg" for number in range(COUNT)]
    if not paths[-1].exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        samples = sorted((SHARED / "jpeg").glob("*.[jJ][pP][gG]"))
        tagged = [path for path in samples if b"Exif\0\0" in path.read_bytes()[:65536]]
        for number, path in enumerate(paths):
            if number < len(tagged):
                shutil.copyfile(tagged[number], path)
            else:
                os.link(paths[number % len(tagged)], path)
    return paths


def rows() -> Iterator[Row]:
    if not (SHARED / "jpeg").exists():
        yield Row("EXIF", "skipped: ../shared/data/jpeg is absent")
        return
    files = photos()
    ours = cost([VIGIL, "run", ROOT / "configs/exif.yaml", "--set", f"source={files[0].parent}"], 3)
    if len(ours.stdout.splitlines()) != COUNT:
        raise RuntimeError("vigil did not print a line for each file")
    # exiv2 exits with 1 when a file has none of the tags.
    exiv2 = cost(["sh", "-c", 'exiv2 -q -PEkv "$@"; [ $? -le 1 ]', "-", *exiv2_keys(), *files]).cpu
    asked = ["exiftool", "-fast2", "-n", "-j", "-ImageSize", *(f"-{tag}" for tag in TAGS)]
    start = cost([*asked, files[0]]).cpu
    each = (cost([*asked, *files[: EXIFTOOL_COUNT + 1]]).cpu - start) / EXIFTOOL_COUNT
    exiftool = start + each * COUNT
    times = min(exiv2, exiftool) / ours.cpu
    yield Row(
        f"EXIF of {COUNT:,} JPEGs, CPU",
        f"{ours.cpu:.2f} s ({times:.1f} times as fast)",
        f"exiv2 {exiv2:.2f} s; ExifTool {exiftool:.1f} s, scaled from {EXIFTOOL_COUNT} files",
        "twice the faster",
        times >= 2,
    )


def exiv2_keys() -> list[str]:
    groups = ["Image"] * 3 + ["Photo"] + ["GPSInfo"] * 2
    return [f"-KExif.{group}.{tag}" for group, tag in zip(groups, TAGS, strict=True)]
