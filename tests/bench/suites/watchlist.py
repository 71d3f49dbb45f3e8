"""Loading, reloading and searching large lists, beside Python's csv module and a dict."""

import json
import shutil
import string
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from measure import BUILD, CACHE, VIGIL, Row, cost

LOOKUP = BUILD / "tests/bench/programs/watchlist/bench_lookup"
QUERIES = 200_000
RELOADS = 5
RELOAD_CONFIG = "stages: {jsonl: {fields: {plate: text}}, watchlist: {lists: list.csv}, print: {}}"
FORMS = {
    "plain lines": ("", "{plate}\n"),
    "with notes": ("plate,note\n", '{plate},"Stolen, case {number}"\n'),
    "with notes and two dates": (
        "plate;note;valid from;valid until\n",
        "{plate};Permit {number};15.01.2020;31.12.2099\n",
    ),
}
REFERENCE = (
    "import csv, sys; file = open(sys.argv[1]);"
    "{row[0]: row for row in csv.reader(file, delimiter=sys.argv[2])}"
)


def plate(number: int) -> str:
    """Distinct for each number below ten million, and in no order."""
    code = number * 7_368_787 % (100 * 24**5)
    letters = string.ascii_uppercase.replace("I", "").replace("O", "")
    a, b, c, d, e = (letters[code // 100 // 24**place % 24] for place in range(5))
    return f"{a}{b}{code % 100:02} {c}{d}{e}"


def written(name: str, header: str, row: str, numbers: range) -> Path:
    path = CACHE / f"watchlist-{name.replace(' ', '-')}.csv"
    if not path.exists():
        with path.open("w") as file:
            file.write(header)
            file.writelines(row.format(plate=plate(number), number=number) for number in numbers)
    return path


def measure(path: Path, queries: Path) -> dict:
    runs = [json.loads(cost([LOOKUP, path, queries]).stdout) for _ in range(3)]
    return {key: min(run[key] for run in runs) for key in runs[0]}


def seconds_to_alert(run: subprocess.Popen[str], path: Path, row: str, added: str) -> float:
    """From saving a row to the first alert for its plate, which is sighted all the while."""
    assert run.stdin and run.stdout
    sightings, alerted = run.stdin, threading.Event()

    def keep_sighting() -> None:
        while not alerted.wait(0.01):
            print(json.dumps({"plate": added}), file=sightings, flush=True)
            if time.monotonic() - start > 60:
                run.kill()
                return

    with path.open("a") as file:
        file.write(row.format(plate=added, number=0))
    start = time.monotonic()
    sighter = threading.Thread(target=keep_sighting)
    sighter.start()
    found = any(added in line for line in run.stdout)
    seconds = time.monotonic() - start
    alerted.set()
    sighter.join()
    if not found:
        raise RuntimeError(f"{added} raised no alert after it was added to {path}")
    return seconds


def reload_row(work: str, original: Path, row: str) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        path, config = Path(folder, "list.csv"), Path(folder, "config.yaml")
        shutil.copy(original, path)
        config.write_text(RELOAD_CONFIG)
        command, pipe = [str(VIGIL), "run", str(config)], subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as run:
            seconds_to_alert(run, path, row, "FIRST1")  # shares its time with the start
            worst = max(seconds_to_alert(run, path, row, f"NEW{n}") for n in range(RELOADS))
            run.communicate()
    return Row(work, f"{worst:.2f} s", target="2 s", met=worst < 2)


def rows() -> Iterator[Row]:
    # One query in a hundred is on the large lists.
    queries = written("queries", "", "{plate}\n", range(998_000, 998_000 + QUERIES))
    ten = written("ten", *FORMS["with notes"], range(10))
    small = measure(ten, queries)
    yield reload_row("Reload ten entries while running", ten, FORMS["with notes"][1])
    for name, (header, row) in FORMS.items():
        path = written(name, header, row, range(1_000_000))
        result = measure(path, queries)
        if (result["entries"], result["found"]) != (1_000_000, QUERIES // 100):
            raise RuntimeError(f"{path} was misread: {result}")
        megabytes = cost([VIGIL, "match", "A1", "--watchlist", path]).peak_bytes / 1e6
        python = cost([sys.executable, "-c", REFERENCE, path, ";" if ";" in row else ","])
        yield Row(
            f"Load a million, {name} ({path.stat().st_size / 1e6:.0f} MB)",
            f"{result['load']:.2f} s, {megabytes:.0f} MB",
            f"{python.cpu:.2f} s, {python.peak_bytes / 1e6:.0f} MB",
            "1 s, 100 MB",
            result["load"] < 1 and megabytes < 100,
        )
        yield Row(
            "Look a plate up in it",
            f"{result['lookup'] * 1e9:.0f} ns",
            f"{small['lookup'] * 1e9:.0f} ns among ten",
            "1000 ns",
            result["lookup"] < 1e-6,
        )
        yield reload_row("Reload it while running", path, row)
