"""The cost of watching 1080p video, beside decoding alone and the peer on every frame."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import CACHE, ROOT, SHARED, VIGIL, Cost, Row, cost, in_turns

FPS = 25
REPEAT = 3
CAMERAS = 64
PEER = SHARED / "peers"
DECODERS = {
    ".mp4": "qtdemux ! h264parse ! avdec_h264 max-threads=1",
    ".avi": "avidemux ! jpegdec",
}
EVERY_FRAME = """
stages:
  camera: {source: "${source}"}
  find_plates: {model: "${detector:-}"}
  read_plate: {model: "${recogniser:-}"}
  track:
  print: {from: track.visits, format: json}
"""


class Clip:
    """Generated traffic, and the same looped so that starting up counts for little."""

    def __init__(self, name: str, seconds: int, loops: int):
        self.once, self.looped = CACHE / name, CACHE / f"looped-{name}"
        self.frames_once, self.frames = seconds * FPS, seconds * FPS * loops
        if not self.once.exists():
            generator = ROOT / "testdata" / "generator" / "generate.py"
            options = ["--traffic", self.once.stem, "--seconds", str(seconds)]
            subprocess.run(
                [sys.executable, "-B", generator, "clip", self.once, *options], check=True
            )
        if not self.looped.exists():
            copy = ["-stream_loop", str(loops - 1), "-i", str(self.once), "-c", "copy"]
            subprocess.run(["ffmpeg", "-v", "error", *copy, self.looped], check=True)

    def ms(self, run: Cost) -> float:
        return 1000 * run.cpu / self.frames

    def watch(self) -> Cost:
        return cost(self.watching(), REPEAT)

    def decode(self) -> Cost:
        return cost(self.decoding(), REPEAT)

    def watching(self) -> list[str | Path]:
        return [VIGIL, "watch", self.looped, "--json"]

    def decoding(self) -> list[str | Path]:
        decoder = DECODERS[self.looped.suffix].split()
        source = ["filesrc", f"location={self.looped}"]
        return ["gst-launch-1.0", "-q", *source, "!", *decoder, "!", "fakesink"]

    def every_frame(self, *settings: str) -> Cost:
        config = CACHE / "every-frame-visits.yaml"
        config.write_text(EVERY_FRAME)
        options = [part for each in (f"source={self.once}", *settings) for part in ("--set", each)]
        return cost([VIGIL, "run", config, *options])

    def plates_kept(self, watched: Cost) -> tuple[str, bool]:
        slow = plates(self.every_frame())
        kept = plates(watched) & slow
        return f"{len(kept)} of {len(slow)} plates", bool(slow) and kept == slow


def plates(run: Cost) -> set[str]:
    return {event["plate"] for event in map(json.loads, run.stdout.splitlines())} - {None}


def against(
    work: str, clip: Clip, watched: Cost, reference: tuple[str, float], target: float
) -> Row:
    name, reference_ms = reference
    ratio = clip.ms(watched) / reference_ms
    kept, all_kept = clip.plates_kept(watched)
    return Row(
        work,
        f"{clip.ms(watched):.2f} ms a frame, {ratio:.2f} times; {kept}",
        f"{name}: {reference_ms:.2f} ms",
        f"at most {target} times, no plate lost",
        ratio <= target and all_kept,
    )


def against_decoding(codec: str, clip: Clip, decoder: str, target: float) -> Row:
    watched, decoded = in_turns([clip.watching(), clip.decoding()], REPEAT)
    work = f"{codec}, a car in view a fifth of the time"
    return against(work, clip, watched, (decoder, clip.ms(decoded)), target)


def against_the_peer(clip: Clip) -> Row:
    work = "H.264, plates always in view"
    if not PEER.exists():
        return Row(work, "skipped: ../shared is absent")
    peer = clip.every_frame(
        f"detector={PEER / 'yolo_v9_t_384_plates.onnx'}",
        f"recogniser={PEER / 'cct_xs_v2_global.onnx'}",
    )
    peer_ms = 1000 * peer.cpu / clip.frames_once
    return against(
        work, clip, clip.watch(), ("decoding and fast-alpr on every frame", peer_ms), 0.2
    )


def many_cameras(clip: Clip) -> Row:
    one = clip.ms(clip.watch())
    run = cost([VIGIL, "watch", *(f"camera{i}={clip.once}" for i in range(CAMERAS)), "--json"])
    many = 1000 * run.cpu / (CAMERAS * clip.frames_once)
    return Row(
        f"{CAMERAS} MJPEG cameras",
        f"{many:.2f} ms a frame, {many / one:.2f} times",
        f"one camera: {one:.2f} ms",
        "the same, within a tenth",
        many <= 1.1 * one,
    )


def two_cores(clip: Clip) -> Row:
    work = "One MJPEG camera on two cores"
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        return Row(work, "skipped: there is one core")

    def command(count: int) -> list[str | Path]:
        pinned = ["taskset", "-c", ",".join(map(str, cores[:count]))]
        return [*pinned, *clip.watching(), "--threads", str(count)]

    one, two = (run.wall for run in in_turns([command(1), command(2)], 2 * REPEAT))
    return Row(
        work,
        f"{clip.frames / two:.0f} frames a second, {one / two:.2f} times",
        f"one core: {clip.frames / one:.0f}",
        "at least 1.85 times",
        one / two >= 1.85,
    )


def rows() -> Iterator[Row]:
    h264, mjpeg = Clip("light.mp4", 15, loops=4), Clip("light.avi", 15, loops=8)
    yield against_decoding("H.264", h264, "avdec_h264", 1.25)
    yield against_decoding("MJPEG", mjpeg, "jpegdec", 0.5)
    yield against_the_peer(Clip("busy.mp4", 9, loops=3))
    yield many_cameras(mjpeg)
    yield two_cores(mjpeg)
