"""Trains the recogniser for a set time. A run that is stopped resumes from its checkpoint."""

import argparse
import time
from pathlib import Path
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .common import ALPHABET, DATA, MODELS, RUNS
from .datasets import plateless_photographs, trainable_crops
from .optimiser import Optimiser
from .precision import fast_precision
from .recogniser_export import export_recogniser
from .recogniser_net import MAIN_STEPS, UPPER_STEPS, Recogniser
from .recogniser_samples import UNREADABLE, Sample, Samples

BATCH = 64
PEAK_RATE = 0.003
LOSS_WEIGHTS = torch.tensor([1.0, 1.5, 8])
KNEE = 8
WARM_UP_STEPS = 60
SAVE_EVERY_S = 60
SHIPPED_WEIGHTS = Path(__file__).parent / "weights/recogniser.pt"


def reading_loss(characters: Tensor, batch: list[Sample]) -> Tensor:
    """Each plate's CTC loss. A one-row plate must be read from the main row alone."""
    steps = characters.log_softmax(2)
    one_row = torch.tensor([plate.rows == 1 for plate in batch])
    # Read backwards, the main row comes first, so a shorter input leaves the upper row out.
    targets = [ALPHABET.index(character) + 1 for plate in batch for character in plate.text[::-1]]
    loss = functional.ctc_loss(
        steps.flip(1).transpose(0, 1),
        torch.tensor(targets),
        MAIN_STEPS + UPPER_STEPS * ~one_row,
        torch.tensor([len(plate.text) for plate in batch]),
        reduction="none",
    )
    return loss - one_row * steps[:, :UPPER_STEPS, 0].sum(1)


def losses(model: Recogniser, batch: list[Sample]) -> Tensor:
    """The losses on reading the plates, on telling plates from the rest, and on finding text."""
    pictures = torch.from_numpy(np.stack([plate.picture for plate in batch]))
    with fast_precision():
        characters, readable, corners = model(pictures[:, None])
    is_plate = torch.tensor([float(plate.text != UNREADABLE) for plate in batch])
    # The logarithm keeps illegible and mislabelled plates from drowning out the others.
    reading = (KNEE * (reading_loss(characters.float(), batch) / KNEE).log1p() * is_plate).mean()
    telling = functional.binary_cross_entropy_with_logits(readable.float(), is_plate)
    windows = torch.from_numpy(np.stack([plate.window for plate in batch]))
    known = windows.isfinite()
    errors = functional.smooth_l1_loss(corners, windows.nan_to_num(), reduction="none", beta=0.03)
    # A window that is too small loses a character; one that is too large does little harm.
    too_small = (corners - windows) * model.locator.whole < 0
    finding = (errors * (0.7 + 0.8 * too_small))[known].mean()
    return torch.stack([reading, telling, finding])


def fit(model: Recogniser, samples: Samples, minutes: float, rate: float, checkpoint: Path) -> None:
    """Spends the minutes on what remains of the schedule: level, then falling to nothing."""
    done, seen = 0.0, 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        model.load_state_dict(saved["weights"])
        done, seen = saved["done"], saved["seen"]
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    optimiser = Optimiser(model.train().to(memory_format=torch.channels_last))
    start = saved_at = time.monotonic()
    progress, step, recent = done, 0, []
    while progress < 1:
        step += 1
        loss = losses(model, samples.batch(BATCH))
        model.zero_grad()
        (loss @ LOSS_WEIGHTS).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 5)
        optimiser.step(rate * min(1, step / WARM_UP_STEPS) * min(1, (1 - progress) / 0.75))
        recent.append(loss.detach().numpy())
        now = time.monotonic()
        progress = min(1, done + (1 - done) * (now - start) / (minutes * 60))
        if progress == 1 or now - saved_at > SAVE_EVERY_S:
            state = {"weights": model.state_dict(), "done": progress, "seen": seen + step * BATCH}
            torch.save(state, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            reading, telling, finding = np.mean(recent, 0)
            print(
                f"{progress:.0%}, {state['seen']:,} pictures: reading loss {reading:.3f}, "
                f"readable loss {telling:.3f}, window loss {finding:.3f}",
                flush=True,
            )
            saved_at, recent = now, []


def use_one_core() -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    # Vanishing gradients in the LSTM otherwise take the processor's slow path.
    torch.set_flush_denormal(True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="train recogniser", description=__doc__)
    parser.add_argument("--minutes", type=float, default=120, help="time to spend (120)")
    parser.add_argument("--checkpoint", type=Path, default=RUNS / "recogniser.pt")
    parser.add_argument("--output", type=Path, default=MODELS / "recogniser.onnx")
    options = parser.parse_args()
    use_one_core()
    if options.minutes <= 0:
        parser.error("--minutes must be above 0")
    crops = trainable_crops("train")
    if not crops:
        parser.exit(1, f"train recogniser: no crops in {DATA}; set VIGIL_DATA to the data folder\n")
    model = Recogniser()
    samples = Samples(Random(), crops, plateless_photographs())
    fit(model, samples, options.minutes, PEAK_RATE, options.checkpoint)
    export_recogniser(model, samples, trainable_crops("dev"), options.output)
    if options.output.parent == MODELS:
        torch.save(model.half().state_dict(), SHIPPED_WEIGHTS)


if __name__ == "__main__":
    main()
