"""The archive beside SQLite with inline blobs, a file for each blob, and a plain write."""

import json
import os
import random
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import BUILD, CACHE, VIGIL, Row, cost

PROGRAMS = BUILD / "tests" / "bench" / "programs" / "archive"
WAYS = ("archive", "wal", "truncate", "files", "plain")  # the two journal modes are SQLite's
RUNS = 5


@dataclass
class Answer:
    rows: int
    bytes_read: int
    cpu: float
    wall: float


def ask(folder: Path, sql: str, *plate: str) -> Answer:
    rows, read, cpu, wall = cost([PROGRAMS / "archive-ask", folder, sql, *plate]).stdout.split()
    return Answer(int(rows), int(read), float(cpu), float(wall))


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def seconds_to_store(way: str, size: int, count: int, batch: int) -> float:
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        os.sync()  # so that no run pays for the deletions of the one before
        numbers = map(str, (size, count, batch))
        return float(cost([PROGRAMS / "archive-store", way, folder, *numbers]).stdout)


def storing(size: int, count: int, batch: int) -> Row:
    runs = [{way: seconds_to_store(way, size, count, batch) for way in WAYS} for _ in range(RUNS)]
    rate = {way: size * count / 1e6 / statistics.median(run[way] for run in runs) for way in WAYS}
    inline = max(rate["wal"], rate["truncate"])
    ours = rate["archive"]
    row = Row(
        f"store {size // 1000} kB blobs, {batch} a commit",
        f"{ours:.0f} MB/s",
        f"inline {inline:.0f}, files {rate['files']:.0f}, plain write {rate['plain']:.0f}",
    )
    if batch > 1:  # a lone blob costs the format's two syncs, whatever the code does
        row.target = "2x the better, or 80% of plain"
        row.met = ours >= 2 * max(inline, rate["files"]) or ours >= 0.8 * rate["plain"]
    return row


def label_query(folder: Path) -> Row:
    fill = """CREATE TABLE photos (label TEXT, picture BLOB);
        WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100)
        INSERT INTO photos SELECT iif(i % 10, 'car', 'van'), to_blob(randomblob(1400000)) FROM n"""
    cost([VIGIL, "query", folder, "--write", fill])
    answer = ask(folder, "SELECT label, picture FROM photos WHERE label = 'van'")
    share = size_of(folder) // answer.bytes_read
    return Row(
        "a label query over 100 pictures of 1.4 MB",
        f"reads 1/{share} of the archive",
        "published: 1/45",
        "under 1/1000",
        share > 1000 and answer.rows == 10,
    )


def detections(chance: random.Random) -> list[dict[str, object]]:
    return [
        {
            "time": f"2027-01-02T10:{chance.randrange(60):02}:{chance.uniform(0, 59):06.3f}Z",
            "camera": chance.choice(("gate", "yard", "north-lane")),
            "plate": "".join(chance.choices("ABCDEFGHKLMNPRSTVWXY0123456789", k=7)),
            "confidence": round(chance.random(), 3),
            "direction": chance.choice(("in", "out")),
        }
        for _ in range(20)
    ]


def as_xml(events: list[dict[str, object]]) -> str:
    bodies = ("".join(f"<{k}>{v}</{k}>" for k, v in event.items()) for event in events)
    return f"<events>{''.join(f'<event>{body}</event>' for body in bodies)}</events>"


def shrinking(folder: Path, kind: str) -> Row:
    chance = random.Random(1)
    files = folder / "files"
    files.mkdir(parents=True)
    for number in range(200):
        events = detections(chance)
        text = as_xml(events) if kind == "xml" else json.dumps(events)
        (files / f"{number}.{kind}").write_text(text)
    cost([VIGIL, "archive", "import", folder / "store", "messages", files])
    saved = 1 - size_of(folder / "store" / "packs") / size_of(files)
    work = f"{kind.upper()} messages of {size_of(files) / 200e3:.1f} kB"
    return Row(work, f"{saved:.0%} smaller", target="over 50%", met=saved > 0.5)


def rows() -> Iterator[Row]:
    yield storing(20_000, 5000, 500)
    yield storing(200_000, 1000, 50)
    yield storing(20_000, 100, 1)
    yield storing(200_000, 100, 1)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        yield label_query(Path(scratch, "labels"))
        yield shrinking(Path(scratch, "json"), "json")
        yield shrinking(Path(scratch, "xml"), "xml")
