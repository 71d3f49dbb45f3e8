"""What the scaling suite times. A job's name begins with its command, operator or function."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from measure import ROOT, VIGIL, cost

from growth import inputs
from growth.inputs import Command, archive, clip, folder, fresh, picture, run, sightings, watchlist

sys.path.append(str(ROOT / "tests/system/plates"))
import tiny_onnx  # noqa: E402

VIDEO_PIXELS = 829_440  # a tenth of 4K
PHOTO_PIXELS = 1_200_000


@dataclass
class Job:
    name: str
    unit: str
    usual: int
    command: Callable[[int], Command]  # makes the input of a size


def vigil(name: str, unit: str, usual: int, arguments: Callable[[int], Command]) -> Job:
    return Job(name, unit, usual, lambda size: [VIGIL, *name.split(), *arguments(size)])


def filters(count: int) -> Path:
    chain = {f"f{n}": {"operator": "filter", "where": f"camera != '{n}'"} for n in range(count)}
    return inputs.config({"jsonl": sightings(10), **chain})


def passing_case(count: int) -> Command:
    config = inputs.config({"jsonl": sightings(count)})
    case = inputs.written("case.yaml", f"config: {config}")
    cost([VIGIL, "test", case, "--update"])
    return [case]


def labelled(count: int) -> Command:
    pictures = folder(count, picture(100_000))
    lines = (json.dumps({"file": f"{n}.jpg", "plates": []}) for n in range(count))
    (pictures / "labels.jsonl").write_text("\n".join(lines))
    return [pictures]


def half_deleted(count: int) -> Command:
    path = inputs.archive_copy(count)
    cost([VIGIL, "query", path, "--write", "DELETE FROM visits WHERE rowid % 2"])
    return [path]


def stored(name: str, *rest: str) -> Job:
    """A command on a copy of an archive, where TO stands for a new folder."""
    return vigil(
        name,
        "rows",
        2000,
        lambda n: [inputs.archive_copy(n), *(fresh() / "to" if x == "TO" else x for x in rest)],
    )


COMMANDS = [
    vigil("watch", "pixels a frame", VIDEO_PIXELS, lambda n: [clip(n)]),
    vigil("watch", "cameras", 20, lambda n: [f"c{i}={clip(20_000)}" for i in range(n)]),
    vigil("watch", "stills", 300, lambda n: [folder(n)]),
    vigil("read", "pixels", PHOTO_PIXELS, lambda n: [folder(5, picture(n))]),
    vigil("read", "files", 300, lambda n: [folder(n)]),
    vigil("score", "pictures", 20, labelled),
    vigil("match", "entries", 100_000, lambda n: [inputs.plate(0), "--watchlist", watchlist(n)]),
    vigil("check", "stages", 300, lambda n: [filters(n)]),
    vigil("run", "stages", 300, lambda n: [filters(n)]),
    vigil("record", "files", 2000, lambda n: [folder(n), fresh() / "tape"]),
    vigil("test", "tuples", 2000, passing_case),
    vigil("search", "rows", 2000, lambda n: [archive(n), "AB*"]),
    vigil("search", "rows and entries", 2000, lambda n: [archive(n), "--watchlist", watchlist(n)]),
    stored("query", "visits", "--json"),
    stored("query --join visits --on time=2s", "visits"),
    vigil("archive import", "files", 2000, lambda n: [fresh() / "archive", "files", folder(n)]),
    vigil("archive compact", "rows", 2000, half_deleted),
    stored("archive cat", "SELECT frame FROM visits"),
    stored("archive export", "SELECT plate, frame FROM visits", "TO"),
    stored("archive verify"),
    stored("archive backup", "TO"),
    stored("archive move", "TO", "--older-than", "0s"),
    stored("archive prune", "--where", "rowid % 2"),
]


def on_tuples(name: str, usual: int, options: Callable[[], dict[str, Any]] = dict) -> Job:
    return Job(name, "tuples", usual, lambda n: run(jsonl=sightings(n), **{name: options()}))


def on_video(name: str, options: Callable[[], dict[str, Any]] = dict, **before: Any) -> Job:
    def command(pixels: int) -> Command:
        return run(camera={"source": clip(pixels)}, **before, **{name: options()})

    return Job(name, "pixels a frame", VIDEO_PIXELS, command)


def on_cameras(name: str) -> Job:
    return Job(name, "cameras", 200, lambda n: run(jsonl=sightings(3 * n, n), **{name: {}}))


def stream(count: int) -> Command:
    return run(query={"folder": archive(count), "sql": "SELECT * FROM visits ORDER BY time"})


def alerting(count: int) -> Command:
    return run(jsonl=sightings(count), watchlist={"lists": watchlist(count), "cool_down": "1d"})


OPERATORS = [
    Job("camera", "files", 10_000, lambda n: run(camera={"source": folder(n)})),
    Job("exif", "files", 10_000, lambda n: run(camera={"source": folder(n)}, exif={})),
    Job("jsonl", "tuples", 3000, lambda n: run(jsonl=sightings(n))),
    Job("jsonl", "cameras", 1000, lambda n: run(jsonl=sightings(n, n))),
    Job("query", "rows", 2000, stream),
    Job("watchlist", "tuples and entries", 3000, alerting),
    on_tuples("filter", 3000, lambda: {"where": "confidence > 0.5"}),
    on_tuples("map", 3000, lambda: {"fields": {"plate": "lower(plate)"}}),
    on_tuples("route", 3000, lambda: {"routes": {"odd": "id % 2", "even": "1"}}),
    on_tuples("once", 3000, lambda: {"key": "plate"}),
    on_tuples("sample", 3000, lambda: {"interval": "10s"}),
    on_tuples("zones", 3000, lambda: {"zones": {"all": [[0, 0], [1, 0], [1, 1]]}}),
    on_tuples("track", 1000),
    on_tuples("print", 3000),
    on_tuples("csv", 3000, lambda: {"path": fresh() / "out.csv"}),
    on_tuples("archive", 2000, lambda: {"folder": fresh() / "archive"}),
    on_tuples("save_images", 300, lambda: {"folder": fresh()}),
    on_tuples("exec", 30, lambda: {"command": ["true"], "outbox": fresh(), "linger": 60}),
    on_cameras("motion"),
    on_cameras("track"),
    *map(on_video, ["motion", "quality", "infrared", "tampering", "find_plates"]),
    on_video("read_plate", find_plates={}),
    on_video("run_model", lambda: {"model": tiny_onnx.mean_colour(fresh() / "model.onnx")}),
    on_video("save_images", lambda: {"folder": fresh()}),
]


def calls(sql: str, count: int) -> Command:
    return run(jsonl=sightings(count), map={"fields": {"result text": f"typeof({sql})"}})


def calls_on(sql: str, make: Callable[[int], Path], size: int) -> Command:
    line = json.dumps({"b": {"path": str(make(size))}}) + "\n"
    blobs = {"path": inputs.written("blobs.jsonl", line * 3), "fields": {"b": "blob"}}
    return run(jsonl=blobs, map={"fields": {"result text": f"typeof({sql})"}})


def function(sql: str, unit: str, usual: int, command: Callable[..., Command], *first: Any) -> Job:
    return Job(sql.partition("(")[0] + "()", unit, usual, partial(command, sql, *first))


ON_VALUES = """
box_area(box); box_width(box); box_height(box); box_make(confidence, 1, 2, 3)
box_contains(box, box); box_intersects(box, box); box_overlap(box, box)
distance(confidence, 1, 2, 3); sun_elevation(time, 40, 3); seconds_between(time, time)
local_time(time, 'Europe/Paris'); time_of_day(time); weekday(time); to_time(time || '')
time_between(time, '22:00', '6:00'); plate_key(plate); masked(plate); regexp(plate, plate)"""
ON_BYTES = """
blob_contains(b, 'some wordz'); blob_hash(b); blob_length(b); blob_type(b); read_blob(b)
to_blob(b, 1); xpath(b, '//c')"""
ON_PIXELS = """
frame_width(b); frame_height(b); thumbnail(b); crop(b, box_make(0, 0, 5000, 5000))
read_plate(b); read_plates(b)"""


def each(listed: str) -> list[str]:
    return listed.strip().replace("\n", "; ").split("; ")


FUNCTIONS = [
    *(function(sql, "calls", 1000, calls) for sql in each(ON_VALUES)),
    *(function(sql, "bytes", 500_000, calls_on, inputs.document) for sql in each(ON_BYTES)),
    *(function(sql, "pixels", PHOTO_PIXELS, calls_on, picture) for sql in each(ON_PIXELS)),
]
