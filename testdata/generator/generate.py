"""Draws traffic past a fixed camera: the files in testdata/, and clips for benchmarks.

    generate.py testdata testdata
    generate.py clip busy.mp4 --traffic busy        (.mp4 is H.264; .avi and .mkv are MJPEG)

Needs Pillow, the DejaVu fonts and ffmpeg. Each clip's truth is written beside it, as NAME.jsonl.
"""

import argparse
import json
import random
import subprocess
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import artwork
from PIL import Image

FPS = 25
PASS_S = 3.0  # from a vehicle's nose entering the picture to its roof leaving
FAR, NEAR = 2.7, 0.66  # its distance at those moments; the frame's lower edge is at 1
CAR_WIDTH = 0.4  # of the frame, at distance 1
CLOCK_START = datetime(2026, 5, 14, 8, 30)
PAINTS = [(176, 32, 38), (206, 210, 214), (32, 78, 150), (52, 56, 62), (214, 160, 40)]
LEFT, RIGHT = -0.235, 0.235
WATCHLIST = "plate,note\nKT58 RXV,Reported stolen\nHN24 WFA,Unpaid tolls\n"


@dataclass
class Vehicle:
    text: str
    enters_s: float
    lane: float
    sprite: artwork.Sprite


class Traffic:
    def __init__(self, size: tuple[int, int], seed: int, plan: list[tuple[str, float, float]]):
        """The plan has each vehicle's plate, time of entry and lane, in order of entry."""
        self.size = size
        self.street = artwork.street(size, random.Random(seed))
        self.vehicles = [
            Vehicle(text.replace(" ", ""), enters, lane, artwork.car(text, PAINTS[i % len(PAINTS)]))
            for i, (text, enters, lane) in enumerate(plan)
        ]

    def frame(self, time: float) -> tuple[Image.Image, list[dict]]:
        """The picture, and the text and box of each plate that is wholly in it."""
        image, plates = self.street.copy(), []
        for vehicle in reversed(self.vehicles):
            progress = (time - vehicle.enters_s) / PASS_S
            if 0 <= progress < 1:
                box = self.place(image, vehicle, 1 / (FAR + (NEAR - FAR) * progress))
                if box[1] >= 0 and box[1] + box[3] <= image.height:
                    plates.append({"box": box, "text": vehicle.text})
        clock = CLOCK_START + timedelta(seconds=time)
        artwork.burn_in(image, f"{clock:%Y-%m-%d %H:%M:%S}  CAM 01")
        return image, plates

    def place(self, image: Image.Image, vehicle: Vehicle, nearness: float) -> list[int]:
        sprite = vehicle.sprite.image
        scale = CAR_WIDTH * image.width * nearness / sprite.width
        width, height = round(sprite.width * scale), round(sprite.height * scale)
        middle, bottom = artwork.ground_point(self.size, vehicle.lane, nearness)
        left, top = round(middle - width / 2), round(bottom - height)
        scaled = sprite.resize((width, height), Image.Resampling.HAMMING)
        image.paste(scaled, (left, top), scaled)
        x, y, plate_width, plate_height = (round(v * scale) for v in vehicle.sprite.plate_box)
        return [left + x, top + y, plate_width, plate_height]


def write_lines(path: Path, rows: list[dict]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_clip(traffic: Traffic, seconds: float, path: Path, encoding: list[str]) -> None:
    width, height = traffic.size
    source = f"-f rawvideo -pix_fmt rgb24 -s {width}x{height} -r {FPS} -i -".split()
    command = ["ffmpeg", "-v", "error", "-y", *source, *encoding, "-threads", "1", "-bitexact"]
    seen: dict[str, list[float]] = {}
    with subprocess.Popen([*command, str(path.resolve())], stdin=subprocess.PIPE) as ffmpeg:
        assert ffmpeg.stdin
        for number in range(round(seconds * FPS)):
            image, plates = traffic.frame(number / FPS)
            ffmpeg.stdin.write(image.tobytes())
            for plate in plates:
                seen.setdefault(plate["text"], []).append(number / FPS)
    if ffmpeg.returncode:
        raise SystemExit(f"{path}: ffmpeg failed")
    spans = [{"text": text, "from_s": times[0], "to_s": times[-1]} for text, times in seen.items()]
    truth = {"file": path.name, "fixed_camera": True, "plates": spans, "complete": True}
    write_lines(path.with_suffix(".jsonl"), [truth])


def write_testdata(folder: Path, seed: int) -> None:
    plan = [
        ("LM19 CZE", 1.5, LEFT),
        ("KT58 RXV", 6.0, RIGHT),
        ("BD73 YPS", 11.0, RIGHT),
        ("HN24 WFA", 11.6, LEFT),
        ("GU66 JTK", 16.0, LEFT),
    ]
    traffic = Traffic((1280, 720), seed, plan)
    stills = folder / "stills"
    stills.mkdir(parents=True, exist_ok=True)
    encoding = "-c:v libx264 -preset medium -crf 30 -g 250 -pix_fmt yuv420p -movflags faststart"
    write_clip(traffic, 20, folder / "traffic.mp4", encoding.split())
    (folder / "watchlist.csv").write_text(WATCHLIST)
    labels = []
    for name, time in {"empty": 0, "far": 2.7, "near": 8.3, "two": 13.3}.items():
        image, plates = traffic.frame(time)
        image.save(stills / f"{name}.jpg", quality=70)
        labels.append({"file": f"{name}.jpg", "plates": plates})
    write_lines(stills / "labels.jsonl", labels)


def random_plate(rng: random.Random) -> str:
    letters = "".join(rng.choices("ABCDEFGHJKLMNPRSTUVWXYZ", k=5))
    return f"{letters[:2]}{rng.randint(22, 79)} {letters[2:]}"


def write_benchmark_clip(options: argparse.Namespace) -> None:
    """Has sensor noise and a camera's bit rate, so that it costs as much to decode."""
    rng = random.Random(options.seed)
    first, gap = (PASS_S * 2, PASS_S * 5) if options.traffic == "light" else (-1, PASS_S / 2)
    count = int((options.seconds - first) / gap) + 1
    plan = [(random_plate(rng), first + i * gap, (LEFT, RIGHT)[i % 2]) for i in range(count)]
    h264 = "-c:v libx264 -preset veryfast -bf 0 -g 50 -b:v 4M -pix_fmt yuv420p"
    codec = h264 if options.path.suffix == ".mp4" else "-c:v mjpeg -q:v 6 -huffman 0"
    encoding = f"-vf format=yuvj420p,noise=c0s=4:c0f=t {codec}".split()
    traffic = Traffic((options.height * 16 // 9, options.height), options.seed, plan)
    write_clip(traffic, options.seconds, options.path, encoding)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["testdata", "clip"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=15)
    parser.add_argument("--height", type=int, default=1080)
    parser.add_argument(
        "--traffic",
        choices=["light", "busy"],
        default="light",
        help="a car in view a fifth of the time, or plates always in view",
    )
    options = parser.parse_args()
    if options.what == "testdata":
        write_testdata(options.path, options.seed)
    else:
        write_benchmark_clip(options)


if __name__ == "__main__":
    main()
