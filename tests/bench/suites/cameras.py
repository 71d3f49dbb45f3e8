"""Live 1080p 25 fps RTSP cameras: delay to the webhook, memory, and how many two cores hold."""

import json
import math
import os
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from live import RtspCamera, started
from measure import CACHE, VIGIL, Row, cost

from suites.video import FPS, Clip

TRIAL_SECONDS = 15  # one round of the light clip
KEYFRAME_SECONDS = 2
SLACK_SECONDS = 2  # for connecting, and for a delay that is not growing
READINGS = """
stages:
  camera: {source: "${source}"}
  find_plates:
  read_plate:
  print: {format: json, fields: [position, plate]}
"""


def served(path: Path, through: str = "identity") -> str:
    return (
        f'filesrc location="{path}" ! qtdemux ! h264parse ! {through} '
        "! rtph264pay name=pay0 config-interval=-1"
    )


def staggered(clip: Clip) -> dict[str, str]:
    """The clip from each of its keyframes, since a car does not pass every camera at once."""
    mounts = {}
    for second in range(0, clip.frames_once // FPS - 1, KEYFRAME_SECONDS):
        path = CACHE / f"from-{second}-{clip.once.name}"
        if not path.exists():
            cost(["ffmpeg", "-ss", str(second), "-i", clip.looped, "-t", "30", "-c", "copy", path])
        mounts[f"from{second}"] = served(path)
    return mounts


def first_legible(clip: Clip) -> dict[str, float]:
    """For each plate that both comes and goes, when the reader first gets it right in one frame."""
    truth = json.loads(clip.once.with_suffix(".jsonl").read_text())["plates"]
    end = (clip.frames_once - 1) / FPS
    passing = {plate["text"] for plate in truth if plate["from_s"] > 0 and plate["to_s"] < end}
    config = CACHE / "readings.yaml"
    config.write_text(READINGS)
    run = cost([VIGIL, "run", config, "--set", f"source={clip.once}"])
    rows = [row for row in map(json.loads, run.stdout.splitlines()) if row["plate"] in passing]
    return {row["plate"]: row["position"] for row in reversed(rows)}


def receiver(arrivals: list[tuple[float, str]]) -> HTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            alert = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            arrivals.append((time.time(), alert["entry"]))
            self.send_response(204)
            self.end_headers()

        def log_message(self, format: str, *values: object) -> None:
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def latency(clip: Clip) -> Row:
    legible = first_legible(clip)
    arrivals: list[tuple[float, str]] = []
    with (
        tempfile.TemporaryDirectory() as folder,
        receiver(arrivals) as hook,
        RtspCamera(live=served(clip.looped, "clocksync name=stamp")) as camera,
    ):
        watchlist = Path(folder) / "all.txt"
        watchlist.write_text("\n".join(legible))
        job = ["--watchlist", str(watchlist), "--webhook", f"http://127.0.0.1:{hook.server_port}/"]
        with started(["env", f"XDG_STATE_HOME={folder}", VIGIL, "watch", camera.url("live"), *job]):
            zero = float(camera.hear())
            time.sleep(zero + clip.frames / FPS - time.time())
        hook.shutdown()

    # An alert belongs to the nearest round of the clip.
    period = clip.frames_once / FPS
    delays = sorted(math.remainder(at - zero - legible[plate], period) for at, plate in arrivals)
    high = 1000 * delays[math.ceil(0.95 * len(delays)) - 1]
    expected = len(legible) * clip.frames // clip.frames_once
    return Row(
        "First legible frame to the webhook",
        f"{high:.0f} ms at the 95th percentile, {1000 * statistics.median(delays):.0f} ms at the "
        f"median; {len(delays)} alerts of {expected} passes",
        target="under 300 ms",
        met=high < 300,
    )


def on_two_cores() -> list[str]:
    return ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))]


def watch(urls: list[str], count: int) -> tuple[float, bool]:
    """The peak megabytes for this many cameras, and whether they were held."""
    cameras = [f"camera{number}={urls[number % len(urls)]}" for number in range(count)]
    with started([*on_two_cores(), VIGIL, "watch", *cameras, "--threads", "2"]) as process:
        time.sleep(TRIAL_SECONDS + SLACK_SECONDS)
        said = process.said()
        held = said.count(" is up") == count and "warning" not in said
        return process.megabytes("VmHWM"), held


def memory(urls: list[str]) -> Iterator[Row]:
    one, five = watch(urls, 1)[0], watch(urls, 5)[0]
    each = (five - one) / 4
    yield Row("Peak memory, one camera", f"{one:.0f} MB", target="120 MB", met=one <= 120)
    yield Row("Each further camera", f"{each:.0f} MB", target="30 MB", met=each <= 30)


def decoding_holds(url: str, count: int) -> bool:
    chain = (
        f"rtspsrc location={url} protocols=tcp latency=0 ! rtph264depay ! h264parse "
        f"! avdec_h264 max-threads=1 ! fakesink sync=false num-buffers={TRIAL_SECONDS * FPS}"
    )
    run = cost([*on_two_cores(), "gst-launch-1.0", "-q", *chain.split() * count])
    return run.wall <= TRIAL_SECONDS + SLACK_SECONDS


def most(holds: Callable[[int], bool], ceiling: int) -> int:
    low, high = 0, ceiling
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if holds(middle) else (low, middle - 1)
    return low


def cameras_held(clip: Clip, urls: list[str]) -> Row:
    ceiling = math.ceil(2 * 1000 / FPS / clip.ms(clip.decode()))
    bare = most(lambda count: decoding_holds(urls[0], count), ceiling)
    ours = most(lambda count: watch(urls, count)[1], bare)
    return Row(
        "Cameras held on two cores, with nothing shed",
        f"{ours}, {ours / max(bare, 1):.0%}",
        f"bare decoding: {bare}",
        "at least 80%",
        ours >= 0.8 * bare,
    )


def rows() -> Iterator[Row]:
    yield latency(Clip("busy.mp4", 9, loops=3))
    light = Clip("light.mp4", 15, loops=4)
    mounts = staggered(light)
    with RtspCamera(**mounts) as camera:
        urls = [camera.url(mount) for mount in mounts]
        yield from memory(urls)
        yield cameras_held(light, urls)
