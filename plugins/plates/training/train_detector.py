"""Trains the plate detector for a given time. Run it again to resume from its checkpoint."""

import argparse
import random
import time
from pathlib import Path

import cv2
import numpy as np
import torch

from .common import MODELS, RUNS, read_grey
from .detector import Detector, corner_loss, heat_loss, padded, peaks
from .detector_export import export_detector
from .detector_scenes import (
    Alarm,
    Photo,
    Plate,
    Scenes,
    box_quad,
    is_clear,
    log_uniform,
    pyramid,
    quad_size,
    targets,
)
from .optimiser import Optimiser
from .precision import fast_precision

BATCH = 48
REPORT_EVERY_S = 60
MINE_EVERY_CPU_S = 240
RATE = 3e-3
FINETUNE_FROM = 0.85  # of the schedule, where the rate has fallen to a fifth
SHIPPED_WEIGHTS = MODELS.parent / "training/weights/detector.pt"


def batch_loss(net: Detector, scenes: Scenes) -> torch.Tensor:
    """Heat loss and corner loss on a fresh batch."""
    batch = [scenes.sample() for _ in range(BATCH)]
    heats, cells = zip(*(targets(scene.plates) for scene in batch), strict=True)
    rows = np.array([[i, *cell] for i, some in enumerate(cells) for cell in some], np.float32)
    luma = torch.from_numpy(np.stack([scene.levels[0] for scene in batch]))[..., None]
    with fast_precision():
        output = net(luma.permute(0, 3, 1, 2).float())
    heat = heat_loss(output[:, 0], torch.from_numpy(np.stack(heats)))
    return torch.stack([heat, corner_loss(output, torch.from_numpy(rows))])


def false_alarms(net: Detector, photo: Photo) -> list[Alarm]:
    scale = log_uniform(0.25, 1.4)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    luma = padded(cv2.resize(photo.levels[0], None, fx=scale, fy=scale, interpolation=method))
    with torch.no_grad(), fast_precision():
        output = net(torch.from_numpy(luma)[None, None].float())[0].numpy()
    alarms = []
    for score, corners in peaks(output, 0.25):
        width = quad_size(corners)[0] / scale
        # In a street photo, a small and sure detection is usually a plate that nobody boxed.
        ceiling = 1 if not photo.plates else 0.9 if width > 36 else 0.55
        if score <= ceiling and is_clear(corners / scale, photo.plates):
            copies = 1 + int(score * 4) ** 2 // 2
            alarms += [Alarm(photo, corners.mean(0) / scale, width)] * copies
    return alarms


def mine(net: Detector, scenes: Scenes) -> None:
    """Adds the places where the net now sees plates that are not there to the scenes' supply."""
    net.eval()
    photos = scenes.negatives * 2 + random.sample(scenes.photos, min(1500, len(scenes.photos)))
    found = [alarm for photo in photos for alarm in false_alarms(net, photo)]
    scenes.hard = (found + scenes.hard)[:12000]
    print(f"mined {len(found)} false alarms", flush=True)
    net.train()


def train(net: Detector, scenes: Scenes, minutes: float, done: float, checkpoint: Path) -> None:
    """Runs the schedule from fraction `done` to its end, which comes after the given minutes."""
    torch.set_num_threads(1)
    cv2.setNumThreads(0)
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    optimiser = Optimiser(net.to(memory_format=torch.channels_last))
    start = reported = time.monotonic()
    mined = time.process_time() - MINE_EVERY_CPU_S * (done > 0)
    losses, steps, progress = [], 0, done
    while progress < 1:
        now = time.monotonic()
        progress = done + (1 - done) * (now - start) / (minutes * 60)
        if time.process_time() - mined >= MINE_EVERY_CPU_S:
            mine(net, scenes)
            mined = time.process_time()
        net.zero_grad()
        loss = batch_loss(net, scenes)
        (loss[0] + 6 * loss[1]).backward()
        steps += 1
        optimiser.step(RATE * min(steps / 50, max(1 - progress, 0.005) / 0.8, 1))
        losses.append(loss.detach())
        if now - reported >= REPORT_EVERY_S or progress >= 1:
            heat, corners = torch.stack(losses).mean(0)
            print(
                f"{progress:.0%} {steps} steps, heat {heat:.3f} corners {corners:.4f}", flush=True
            )
            partial = checkpoint.with_suffix(".part")
            torch.save({"net": net.state_dict(), "done": progress}, partial)
            partial.replace(checkpoint)
            losses, reported = [], now


def finetune(photos: list[tuple[Path, list[list[float]]]], minutes: float, output: Path) -> None:
    """Continues from the shipped weights on photos and their boxes, and writes an ONNX file."""
    own = [
        Photo(pyramid(read_grey(path)), [Plate(box_quad(*box), False) for box in boxes])
        for path, boxes in photos
    ]
    net, scenes = Detector(), Scenes(own)
    net.load_state_dict(torch.load(SHIPPED_WEIGHTS))
    train(net, scenes, minutes, FINETUNE_FROM, RUNS / "detector-finetuned.pt")
    export_detector(net, scenes, output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60, help="0 only exports the checkpoint")
    parser.add_argument("--checkpoint", type=Path, default=RUNS / "detector.pt")
    parser.add_argument("--output", type=Path, default=MODELS / "detector.onnx")
    options = parser.parse_args()
    net, scenes, done = Detector(), Scenes([]), 0.0
    if options.checkpoint.exists():
        saved = torch.load(options.checkpoint)
        net.load_state_dict(saved["net"])
        done = saved["done"]
    if options.minutes:
        train(net, scenes, options.minutes, done, options.checkpoint)
    export_detector(net, scenes, options.output)
    if options.output.parent == MODELS:
        SHIPPED_WEIGHTS.parent.mkdir(exist_ok=True)
        torch.save(net.half().state_dict(), SHIPPED_WEIGHTS)


if __name__ == "__main__":
    main()
