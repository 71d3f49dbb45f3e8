"""What the benchmark suites share: paths, timing and the row that they report."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
VIGIL = BUILD / "vigil"
SHARED = ROOT.parent / "shared" / "data"
CACHE = BUILD / "bench-inputs"  # generated inputs, kept between runs


@dataclass
class Row:
    work: str
    measured: str
    reference: str = ""
    target: str = ""
    met: bool | None = None  # None for a row with no target


@dataclass
class Cost:
    cpu: float  # seconds, user and system
    wall: float
    peak_bytes: int
    stdout: str
    stderr: str


def cost(command: Sequence[str | Path], repeat: int = 1) -> Cost:
    """The cheapest of `repeat` runs of a command, which must succeed."""
    return in_turns([command], repeat)[0]


def in_turns(commands: Sequence[Sequence[str | Path]], repeat: int) -> list[Cost]:
    """As cost(), for rivals. They take turns, so that a slow spell of the machine hits both."""
    rounds = [[_run(command) for command in commands] for _ in range(repeat)]
    return [min(runs, key=lambda run: run.cpu) for runs in zip(*rounds, strict=True)]


def _run(command: Sequence[str | Path]) -> Cost:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        start = time.monotonic()
        process = subprocess.Popen(command, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode != 0:
            raise RuntimeError(f"{command[0]} exited with {process.returncode}: {err.read()}")
        cpu = usage.ru_utime + usage.ru_stime
        return Cost(cpu, wall, usage.ru_maxrss * 1024, out.read(), err.read())
