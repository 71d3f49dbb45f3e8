"""The archive with 10 million rows and with a 10 GB blob. It needs 12 GB of disk."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import CACHE, VIGIL, Cost, Row, cost

from suites.archive import ask, size_of

LONG = True
MILLION = 1_000_000
BLOB_BYTES = 10_000_000_000
MEMORY_LIMIT = 64_000_000

# A visit every three seconds. Each million sweeps over all plates of the form AB12CDE and over the
# whole frame: that scatters a plate's visits as life does, and fills faster than a random order.
VISITS = """
    WITH n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT {count}),
    drawn AS (SELECT i, (i * 2 + {sweep} % 2) * 577 AS p FROM n)
    INSERT INTO visits SELECT 'camera' || (i % 8),
        strftime('%Y-%m-%dT%H:%M:%S.000000Z', 17e8 + ({sweep} * {count} + i) * 3, 'unixepoch'),
        char(65 + p / 45697600, 65 + p / 1757600 % 26) || printf('%02d', p / 17576 % 100) ||
            char(65 + p / 676 % 26, 65 + p / 26 % 26, 65 + p % 26),
        json_array(i % 1000 * 4 + {sweep} * 0.4, i / 1000 * 2 + {sweep} * 0.2, 6, 2)
    FROM drawn"""
PAGE = "SELECT * FROM visits WHERE @ ORDER BY time DESC LIMIT 50"


def timed(work: str, folder: Path, sql: str, *plate: str, limit: bool = False) -> Row:
    answer = ask(folder, sql, *plate)
    measured = f"{answer.wall * 1e3:.1f} ms, {answer.cpu * 1e3:.1f} ms CPU, {answer.rows} rows"
    if not limit:
        return Row(work, measured)
    return Row(work, measured, target="under 10 ms", met=answer.wall < 0.01 and answer.rows > 0)


def add_million(folder: Path, number: int) -> Cost:
    sql = VISITS.format(sweep=number, count=MILLION)
    return cost([VIGIL, "query", folder, "--write", sql])


def many_rows(folder: Path) -> Iterator[Row]:
    create = "CREATE TABLE visits (camera TEXT, time TIME, plate TEXT, box BOX)"
    cost([VIGIL, "query", folder, "--write", create])
    fills = [add_million(folder, 0)]
    known = "SELECT plate FROM visits WHERE rowid = 777777"
    plate = cost([VIGIL, "query", folder, known]).stdout.split()[1]
    for pattern in (plate, plate[:3] + "*", f"*{plate[2:6]}*", "*"):
        yield timed(f"search 1 million rows for `{pattern}`, newest 50", folder, PAGE, pattern)

    fills += [add_million(folder, number) for number in range(1, 10)]
    wall, cpu = sum(fill.wall for fill in fills), sum(fill.cpu for fill in fills)
    size = size_of(folder) / 1e9
    yield Row("insert 10 million rows", f"{wall:.0f} s, {cpu:.0f} s CPU, {size:.1f} GB")
    within: list[str | Path] = [
        VIGIL,
        "query",
        folder,
        "visits",
        "--within=900,500,4,4",
        "--print-sql",
    ]
    by_plate = f"SELECT * FROM visits WHERE plate = '{plate}'"
    yield timed("a plate among 10 million, in SQL", folder, by_plate, limit=True)
    yield timed("the same with its misreadings", folder, PAGE, plate, limit=True)
    yield timed("a small box among 10 million", folder, cost(within).stdout, limit=True)
    command = cost([VIGIL, "search", folder, plate], repeat=5)
    measured = f"{command.wall * 1e3:.0f} ms, {command.cpu * 1e3:.0f} ms CPU"
    yield Row("`vigil search` among 10 million, with starting the command", measured)


def memory(work: str, run: Cost) -> Row:
    measured = f"{run.peak_bytes / 1e6:.0f} MB; {run.wall:.0f} s, {run.cpu:.0f} s CPU"
    return Row(work, measured, target="under 64 MB", met=run.peak_bytes < MEMORY_LIMIT)


def large_blob(folder: Path) -> Iterator[Row]:
    source, store = folder / "large.bin", folder / "store"
    with source.open("wb") as file:  # sparse, but with noise in every pack
        for offset in range(0, BLOB_BYTES, 50 * MILLION):
            file.seek(offset)
            file.write(os.urandom(MILLION))
        file.truncate(BLOB_BYTES)
    yield memory("a 10 GB blob in", cost([VIGIL, "archive", "import", store, "t", source]))
    compare = '"$0" archive cat "$1" "SELECT content FROM t" | cmp - "$2"'
    yield memory("and out, compared", cost(["sh", "-c", compare, VIGIL, store, source]))


def rows() -> Iterator[Row]:
    for part in (large_blob, many_rows):
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            yield from part(Path(scratch))
