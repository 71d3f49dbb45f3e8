"""How often a visit is right, beside the most confident of all the frames that show its plate."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import passes
from measure import CACHE, SHARED, VIGIL, Row, cost
from passes import Conditions, folded

CARS = 40
NIGHT = "hue=s=0,lutyuv=y=16+(val-16)*0.3,gblur=sigma=0.8,noise=c0s=10:c0f=t"
ALL_CONDITIONS = [
    Conditions("day"),
    Conditions("0.3 s in view", seconds=0.3),
    Conditions("2 frames a second", seconds=1.5, fps=2),
    Conditions("plates of 30 to 45 px", far=0.031, near=0.047),
    Conditions("night", filters=NIGHT, crf=30),
    Conditions("heavy compression", far=0.04, near=0.07, crf=38),
]
EVERY_FRAME = """
stages:
  camera: {source: "${source}"}
  find_plates:
  read_plate:
  filter: {where: confidence >= 0.5}
  print: {format: json, fields: [time, plate, confidence]}
"""


@dataclass
class Reading:
    car: int
    right: bool
    confidence: float


def clip(fleet: list[passes.Car], conditions: Conditions) -> Path:
    path = CACHE / f"passes-{conditions.name.replace(' ', '-')}.mp4"
    if not path.exists():
        passes.encode(passes.traffic(fleet, conditions), conditions, path)
    return path


def readings(output: str, fleet: list[passes.Car], conditions: Conditions) -> list[Reading]:
    found = []
    for event in map(json.loads, output.splitlines()):
        if event.get("plate"):
            seconds = datetime.fromisoformat(event["time"]).timestamp()
            car = min(int((seconds - 0.1) / (conditions.seconds + passes.PAUSE_S)), len(fleet) - 1)
            right = folded(event["plate"]) == folded(fleet[car].text)
            found.append(Reading(car, right, event["confidence"]))
    return found


def tally(found: list[Reading]) -> Counter[str]:
    """Of each car's readings, only the most confident counts."""
    best = {each.car: each for each in sorted(found, key=lambda each: each.confidence)}
    return Counter("right" if each.right else "wrong" for each in best.values())


def compared(work: str, visits: Counter[str], frames: Counter[str]) -> Row:
    measured = f"{visits['right']} right, {visits['wrong']} wrong, {visits['extra']} extra"
    return Row(work, measured, f"best frame: {frames['right']} right, {frames['wrong']} wrong")


def calibration(visits: list[Reading]) -> Iterator[Row]:
    for low, high in (0.5, 0.8), (0.8, 0.95), (0.95, 1):
        if band := [each for each in visits if low <= each.confidence < high]:
            claimed = sum(each.confidence for each in band) / len(band)
            right = sum(each.right for each in band) / len(band)
            work = f"{len(band)} visits with confidence {low} to {high}"
            yield Row(work, f"{right:.0%} right", f"{claimed:.0%} claimed")


def rows() -> Iterator[Row]:
    photos = SHARED / "scenes" / "openalpr-us"
    if not photos.exists():
        yield Row("real photos moved across a street", "skipped: ../shared is absent")
        return
    fleet = passes.cars(photos, CARS)
    config = CACHE / "every-frame.yaml"
    config.write_text(EVERY_FRAME)
    all_visits: list[Reading] = []
    all_fused: Counter[str] = Counter()
    all_single: Counter[str] = Counter()
    for conditions in ALL_CONDITIONS:
        path = clip(fleet, conditions)
        visits = readings(cost([VIGIL, "watch", path, "--json"]).stdout, fleet, conditions)
        output = cost([VIGIL, "run", config, "--set", f"source={path}"]).stdout
        fused, single = tally(visits), tally(readings(output, fleet, conditions))
        fused["extra"] = len(visits) - fused.total()
        yield compared(f"{len(fleet)} cars, {conditions.name}", fused, single)
        all_visits += visits
        all_fused += fused
        all_single += single
    total = compared("all", all_fused, all_single)
    total.target = "more right, and no more wrong"
    total.met = (
        all_fused["right"] > all_single["right"] and all_fused["wrong"] <= all_single["wrong"]
    )
    yield total
    yield from calibration(all_visits)
