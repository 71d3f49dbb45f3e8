"""The web page: searches over a million visits, and what it adds to a camera's cost."""

import json
import re
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from measure import CACHE, ROOT, VIGIL, Row, cost

FILL = """
CREATE TABLE visits (camera TEXT, time TIME, id TEXT, plate TEXT, direction TEXT);
CREATE TABLE alerts (camera TEXT, time TIME, id TEXT, visit TEXT, list TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000)
INSERT INTO visits SELECT 'gate' || (i % 8), to_time(datetime(1750000000 + i * 30, 'unixepoch')),
    printf('%032d', i), printf('%07X', i * 2654435761 % 268435399), iif(i % 3, 'in', 'out') FROM n;
INSERT INTO alerts SELECT camera, time, id, id, 'wanted' FROM visits WHERE _rowid_ % 100 = 0
"""
SEARCHES = [
    "",
    "camera=gate3&direction=out&until=2025-09-01",
    "list=wanted",
    "plate=3F7A",
    "plate=3F",
]


def million_visits() -> Path:
    folder = CACHE / "web-million"
    if not folder.exists():
        unfinished = folder.with_suffix(".new")
        cost([VIGIL, "archive", "import", unfinished, "files", ROOT / "LICENSE"])
        cost([VIGIL, "query", "--write", unfinished, FILL])
        unfinished.rename(folder)
    return folder


def fetch(url: str) -> tuple[float, bytes]:
    start = time.monotonic()
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
        body = reply.read()
    return time.monotonic() - start, body


def searches() -> Iterator[Row]:
    command: list[str | Path] = [VIGIL, "serve", million_visits(), "--web", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            url = re.findall(r"http://\S+", server.stderr.readline())[0]
            plate = json.loads(fetch(f"{url}api/visits")[1])["visits"][0]["plate"]
            floor = min(fetch(f"{url}healthz")[0] for _ in range(5))
            for query in [f"exact={plate}", *SEARCHES]:
                seconds = min(fetch(f"{url}api/visits?{query}")[0] for _ in range(3))
                reference = f"{floor * 1000:.1f} ms for /healthz"
                yield Row(f"a page of `?{query}`", f"{seconds * 1000:.0f} ms", reference)
            seconds, sheet = fetch(f"{url}api/visits.csv")
            yield Row(f"CSV of all, {len(sheet) / 1e6:.0f} MB", f"{seconds:.1f} s")
        finally:
            server.terminate()


def rows() -> Iterator[Row]:
    yield from searches()
    job: list[str | Path] = [VIGIL, "watch", ROOT / "testdata" / "traffic.mp4"]
    served, alone = cost([*job, "--web", "0"], repeat=3), cost(job, repeat=3)
    yield Row(
        "the clip, with nobody looking",
        f"{served.cpu:.2f} s CPU",
        f"{alone.cpu:.2f} s with no page",
    )
