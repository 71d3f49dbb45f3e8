"""Adapts the shipped detector and recogniser to a folder of labelled pictures."""

import argparse
import tempfile
import zlib
from pathlib import Path
from random import Random

import torch

from . import train_detector
from .common import MODELS
from .datasets import Crop, plateless_photographs, trainable_crops
from .recogniser_export import export_recogniser
from .recogniser_net import Recogniser
from .recogniser_reading import Reader, fold
from .recogniser_samples import Samples
from .train_recogniser import SHIPPED_WEIGHTS, fit, use_one_core
from .user_folder import UserFolder, read_user_folder

RATE = 0.0003


def split(contents: UserFolder) -> tuple[list[Crop], list[Crop]]:
    """Crops to train on and to measure on. All pictures of one plate fall on the same side."""
    if contents.dev_crops:
        return contents.crops, contents.dev_crops
    sides: tuple[list[Crop], list[Crop]] = [], []
    for crop in contents.crops:
        sides[zlib.crc32(crop.text.encode()) % 5 == 0].append(crop)
    return sides


def count_right(model: Path, crops: list[Crop]) -> int:
    reader = Reader(model)
    return sum(fold(reader.read(crop.picture).text) == fold(crop.text) for crop in crops)


def finetune_recogniser(own: list[Crop], unseen: list[Crop], minutes: float, output: Path) -> None:
    model = Recogniser()
    model.load_state_dict(torch.load(SHIPPED_WEIGHTS))
    # Where the public crops are present, they and the user's are seen about equally often.
    public = trainable_crops("train")
    crops = own * max(1, len(public) // len(own)) + public
    samples = Samples(Random(), crops, plateless_photographs())
    with tempfile.TemporaryDirectory() as folder:
        fit(model, samples, minutes, RATE, Path(folder) / "checkpoint.pt")
    export_recogniser(model, samples, unseen + trainable_crops("dev"), output)
    if not unseen:
        return
    before, after = count_right(MODELS / output.name, unseen), count_right(output, unseen)
    print(f"of {len(unseen)} plates not trained on, {before} were read right, and now {after}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="train finetune", description=__doc__)
    parser.add_argument("folder", type=Path, help="pictures and their labels.jsonl")
    parser.add_argument("--minutes", type=float, default=10, help="time for each model (10)")
    parser.add_argument("--output", type=Path, help="folder for the models (FOLDER/models)")
    options = parser.parse_args()
    if options.minutes <= 0:
        parser.error("--minutes must be above 0")
    output = options.output or options.folder / "models"
    try:
        contents = read_user_folder(options.folder)
        output.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        parser.exit(1, f"train finetune: {error}\n")
    use_one_core()
    own, unseen = split(contents)
    if own:
        finetune_recogniser(own, unseen, options.minutes, output / "recogniser.onnx")
        print(f"wrote {output / 'recogniser.onnx'}")
    else:
        print("too few plates have their text: the recogniser is left as it is")
    if any(boxes for _, boxes in contents.photos):
        train_detector.finetune(contents.photos, options.minutes, output / "detector.onnx")
        print(f"wrote {output / 'detector.onnx'}")
    else:
        print("no plate has a box: the detector is left as it is")


if __name__ == "__main__":
    main()
