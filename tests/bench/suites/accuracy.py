"""Crops, pictures with no plate, and detection, beside fast-alpr's models."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import CACHE, SHARED, VIGIL, Row, cost

from suites.reading import PEER, PEER_DETECTOR, score

CROP_TARGETS = {
    "openalpr-us": 96,
    "vn-cars": 97,
    "in-olx": 82,
    "id-satria": 78,
    "openalpr-br": 98,
    "vn-motorcycle": 94,
}
TWELVE_BIT = "testorig12"  # it does not decode
SMALLEST_PLATE = 24
SAME_PLACE = 0.3  # as in `vigil score`
THRESHOLD = 0.4  # the default of both
Box = list[float]


def crop_rows() -> Iterator[Row]:
    """With no reading withheld, since the peer withholds none."""
    for name, target in CROP_TARGETS.items():
        results = [
            score(SHARED / "crops" / name, *more) for more in (["--min-confidence", "0"], PEER)
        ]
        shown = [
            f"{r['right'] / r['plates']:.1%} ({r['strict'] / r['plates']:.1%})" for r in results
        ]
        met = results[0]["right"] * 100 >= target * results[0]["plates"]
        yield Row(f"crops/{name} (strictly)", shown[0], shown[1], f"{target}%", met)


def plateless_row() -> Row:
    held_out = sorted(SHARED.glob("negatives/*/*.jpg"))[::5]
    camera_files = [
        path for path in sorted(SHARED.glob("jpeg/*.[jJ]*[gG]")) if path.stem != TWELVE_BIT
    ]
    files = held_out + camera_files
    ours, peers = (
        sum(
            len(json.loads(line)["plates"])
            for line in cost([VIGIL, "read", "--json", *files, *models]).stdout.splitlines()
        )
        for models in ([], PEER)
    )
    return Row(f"Plates in {len(files)} pictures with none", str(ours), str(peers), "0", ours == 0)


def overlap(a: Box, b: Box) -> float:
    width, height = (
        max(min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i]), 0) for i in (0, 1)
    )
    return width * height / (a[2] * a[3] + b[2] * b[3] - width * height)


def dev_scenes() -> tuple[Path, dict[str, list[Box]]]:
    """A folder of links to every dev photo, and each one's boxes."""
    folder, truth = CACHE / "dev-scenes", {}
    folder.mkdir(exist_ok=True)
    for labels in sorted(SHARED.glob("scenes/*/labels.jsonl")):
        for label in map(json.loads, labels.read_text().splitlines()):
            if label["split"] == "dev":
                link = folder / f"{labels.parent.name}-{label['file']}"
                link.unlink(missing_ok=True)
                link.symlink_to(labels.parent / label["file"])
                truth[link.name] = [plate["box"] for plate in label["plates"]]
    return folder, truth


def detect(options: dict) -> tuple[list[float], list[float]]:
    """Each labelled plate's best score (0 if missed), and false boxes' scores, highest first."""
    folder, truth = dev_scenes()
    stages = {"camera": {"source": folder}, "find_plates": options, "print": {"format": "json"}}
    config = CACHE / "detect.yaml"
    config.write_text(json.dumps({"stages": stages}, default=str))
    found: dict[str, list[dict]] = {name: [] for name in truth}
    for row in map(json.loads, cost([VIGIL, "run", config]).stdout.splitlines()):
        found[Path(row["file"]).name] += [row] if row["box"] else []
    plates, false = [], []
    for name, boxes in truth.items():
        for box in (box for box in boxes if box[2] >= SMALLEST_PLATE):
            hits = [
                row["box_score"] for row in found[name] if overlap(row["box"], box) > SAME_PLACE
            ]
            plates.append(max(hits, default=0))
        false += [
            row["box_score"]
            for row in found[name]
            if row["box"][2] >= SMALLEST_PLATE
            and all(overlap(row["box"], box) <= SAME_PLACE for box in boxes)
        ]
    return plates, sorted(false, reverse=True)


def detection_rows() -> Iterator[Row]:
    peer_plates, peer_false = detect({"model": PEER_DETECTOR, "threshold": THRESHOLD})
    plates, false = detect({"threshold": 0.1})
    bar = false[len(peer_false)] if len(false) > len(peer_false) else 0
    misses, peer_misses = sum(best <= bar for best in plates), peer_plates.count(0)
    work = f"Misses among {len(plates)} dev plates, at {len(peer_false)} unlabelled boxes"
    yield Row(work, str(misses), str(peer_misses), "half", misses * 2 <= peer_misses)
    ours = sum(best < THRESHOLD for best in plates), sum(score >= THRESHOLD for score in false)
    shown = [f"{missed}; {extra}" for missed, extra in (ours, (peer_misses, len(peer_false)))]
    yield Row("Misses; unlabelled boxes, at the default threshold", shown[0], shown[1])


def rows() -> Iterator[Row]:
    if not SHARED.exists():
        print("accuracy: ../shared/data is absent, so it is skipped", file=sys.stderr)
        return
    yield from crop_rows()
    yield plateless_row()
    yield from detection_rows()
