"""The cost of crossing NATS, the bytes that early discarding saves, and the time to take over."""

import contextlib
import json
import os
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import ROOT, VIGIL, Row, cost

from suites.video import Clip

CONFIGS = ROOT / "configs" / "cluster"
WORKER = """
stages:
  nats_source:
    stream: frames
    fields: {frame: blob, look_box: box, still: bool, number: int, file: text, position: double}
  find_plates:
  read_plate:
  track:
  print: {from: track.visits, format: json}
"""


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.1)


def cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextlib.contextmanager
def running(command: list[str | Path], output: Path) -> Iterator[subprocess.Popen[bytes]]:
    with output.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out) as process:
        try:
            yield process
        finally:
            process.kill()


class Site:
    """One server, with a folder for it and its clients."""

    def __init__(self, stack: contextlib.ExitStack):
        self.stack = stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        with (
            socket.create_server(("127.0.0.1", 0)) as a,
            socket.create_server(("127.0.0.1", 0)) as b,
        ):
            port, self.monitor = a.getsockname()[1], b.getsockname()[1]
        options = f"-js -a 127.0.0.1 -p {port} -m {self.monitor} -sd".split()
        self.server = self.start("server", "/usr/sbin/nats-server", *options, self.folder)
        wait_for(lambda: "Server is ready" in self.said("server"))
        os.environ.update(NATS_URL=f"nats://127.0.0.1:{port}", XDG_STATE_HOME=str(self.folder))
        self.worker = self.folder / "worker.yaml"
        self.worker.write_text(WORKER)

    def start(self, name: str, *command: str | Path) -> subprocess.Popen[bytes]:
        return self.stack.enter_context(running(list(command), self.folder / f"{name}.log"))

    def said(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text()

    def send(self, clip: Path) -> float:
        return cost([VIGIL, "run", CONFIGS / "roadside.yaml", "--set", f"source={clip}"]).cpu

    def stored_bytes(self) -> int:
        with urllib.request.urlopen(f"http://127.0.0.1:{self.monitor}/jsz") as answer:
            return int(json.load(answer)["bytes"])


def crossing(name: str, clip: Clip) -> Iterator[Row]:
    local = clip.watch()
    visits = len(local.stdout.splitlines())
    with contextlib.ExitStack() as stack:
        site = Site(stack)
        idle = cpu_seconds(site.server)
        roadside = site.send(clip.looped)
        process = site.start("worker", VIGIL, "run", site.worker)
        wait_for(lambda: site.said("worker").count('"event":"visit"') >= visits)
        worker, server = cpu_seconds(process), cpu_seconds(site.server) - idle
        sent = site.stored_bytes()
    extra = (roadside + worker) / local.cpu - 1
    ms = 1000 / clip.frames
    yield Row(
        f"{name} across NATS, CPU a frame",
        f"roadside {roadside * ms:.2f} + worker {worker * ms:.2f} ms ({extra:+.0%}); "
        f"the server {server * ms:.2f} ms",
        f"one process: {local.cpu * ms:.2f} ms",
        "under 15% more",
        extra < 0.15,
    )
    seconds = clip.frames / 25
    yield Row(
        f"{name}, bytes published",
        f"{sent / seconds / 1e3:.0f} kB a second",
        f"the camera's own stream: {clip.looped.stat().st_size / seconds / 1e3:.0f} kB",
    )


def takeover() -> Row:
    with contextlib.ExitStack() as stack:
        site = Site(stack)
        site.send(ROOT / "testdata" / "stills")
        first = site.start("first", VIGIL, "run", site.worker)
        wait_for(lambda: "took" in site.said("first"))
        first.kill()
        start = time.monotonic()
        site.start("second", VIGIL, "run", site.worker)
        wait_for(lambda: "took" in site.said("second"))
        seconds = time.monotonic() - start
    return Row("Taking over from a killed node", f"{seconds:.1f} s", "", "15 s", seconds < 15)


def rows() -> Iterator[Row]:
    yield from crossing("1080p MJPEG", Clip("light.avi", 15, loops=8))
    yield from crossing("1080p H.264", Clip("light.mp4", 15, loops=4))
    yield takeover()
