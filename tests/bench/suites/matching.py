"""Matching by probability on real crops, beside exact matching and edit distance 1.

Every crop is a passing car, read by the shipped recogniser. Each list holds some of their true
plates, and is filled up with made-up plates of the same formats, none of which passes.
"""

import json
import random
import string
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from measure import CACHE, SHARED, VIGIL, Row, cost

SETS = "openalpr-us", "vn-cars", "in-olx", "id-satria"
FOLD = str.maketrans("OI", "01")
ALPHABET = sorted(set((string.ascii_uppercase + string.digits).translate(FOLD)))
METHODS = "probability", "exact", "distance"


@dataclass
class Car:
    truth: str
    plate: str | None
    readings: str | None


def run(stages: dict) -> list[dict]:
    config = CACHE / "matching.yaml"
    config.write_text(json.dumps({"stages": {**stages, "print": {"format": "json"}}}, default=str))
    return [json.loads(line) for line in cost([VIGIL, "run", config]).stdout.splitlines()]


def read_cars() -> Iterator[Car]:
    for name in SETS:
        folder = SHARED / "crops" / name
        labels = map(json.loads, (folder / "labels.jsonl").read_text().splitlines())
        truth = {label["file"]: label["text"].translate(FOLD) for label in labels}
        whole = {"fields": {"box box": "box_make(0, 0, 10000, 10000)"}}
        for row in run({"camera": {"source": folder}, "map": whole, "read_plate": None}):
            yield Car(truth[row["file"].rpartition("/")[2]], row["plate"], row["readings"])


def within_one(plate: str) -> set[str]:
    return {
        plate[:place] + character + plate[place + replaced :]
        for place in range(len(plate) + 1)
        for replaced in (0, 1)
        for character in ["", *ALPHABET]
    }


def made_up(plates: list[str], count: int, chance: random.Random) -> set[str]:
    """Plates with letters and digits where real ones have them."""
    found, real = set[str](), set(plates)
    while len(found) < count:
        kinds = (
            string.digits if c.isdigit() else string.ascii_uppercase for c in chance.choice(plates)
        )
        plate = "".join(chance.choice(kind) for kind in kinds).translate(FOLD)
        if plate not in real:
            found.add(plate)
    return found


def judge(cars: list[Car], lists: Iterable[set[str]]) -> Counter[str]:
    """How often each method found a listed car's own entry, and alerted on an unlisted car."""
    sightings = CACHE / "matching.jsonl"
    lines = (json.dumps({"visit": str(i), **vars(car)}) + "\n" for i, car in enumerate(cars))
    sightings.write_text("".join(lines))
    source = {"path": sightings, "fields": dict.fromkeys(["visit", "plate", "readings"], "text")}
    best = [{car.plate.translate(FOLD)} if car.plate else set() for car in cars]
    near = [set().union(*map(within_one, plates)) for plates in best]
    tally = Counter[str]()
    for entries in lists:
        path = CACHE / "matching.csv"
        path.write_text("\n".join(["plate", *entries, ""]))
        alerts: list[set[str]] = [set() for _ in cars]
        for alert in run({"jsonl": source, "watchlist": {"lists": path}}):
            alerts[int(alert["visit"])].add(alert["entry"])
        for car, *candidates in zip(cars, alerts, best, near, strict=True):
            listed = car.truth in entries
            tally["listed" if listed else "unlisted"] += 1
            for method, plates in zip(METHODS, candidates, strict=True):
                tally[f"{method} found"] += listed and car.truth in plates
                tally[f"{method} false"] += not listed and not entries.isdisjoint(plates)
    return tally


def report(name: str, tally: Counter[str]) -> Iterator[Row]:
    for kind, total in ("found", "listed"), ("false", "unlisted"):
        if not tally[total]:
            continue
        ours, exact, distance = (tally[f"{method} {kind}"] for method in METHODS)
        yield Row(
            f"{name}: {'found' if kind == 'found' else 'false alerts'}, of {tally[total]} {total}",
            str(ours),
            f"exact {exact}, edit distance 1: {distance}",
            "more than exact" if kind == "found" else "a third of edit distance 1",
            ours > exact if kind == "found" else ours * 3 <= distance,
        )


def rows() -> Iterator[Row]:
    if not SHARED.exists():
        print("matching: ../shared/data is absent, so it is skipped", file=sys.stderr)
        return
    cars, chance = list(read_cars()), random.Random(1)
    plates = sorted({car.truth for car in cars})
    chance.shuffle(plates)
    hundreds = (set(plates[start : start + 100]) for start in range(0, len(plates), 100))
    yield from report("Lists of 100", judge(cars, hundreds))

    # The hardest short list: each entry is one character from a car that passes.
    def neighbour(plate: str) -> str:
        others = sorted(other for other in within_one(plate) if len(other) == len(plate))
        return chance.choice(others)

    near = [{neighbour(plate) for plate in plates} - set(plates)]
    yield from report("A list of neighbours", judge(cars, near))

    filler = made_up(plates, 1_000_000 - len(plates) // 2, chance)
    yield from report(
        "Lists of a million", judge(cars, (filler | set(plates[h::2]) for h in (0, 1)))
    )
