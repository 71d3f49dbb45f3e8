"""The `train` command. PyTorch is large, so these run only where it has been installed."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from driver import PATIENCE, ROOT, TESTDATA, json_lines, need_plugin, vigil
from PIL import Image

STILLS = TESTDATA / "stills"
ENVIRONMENT = Path(os.environ.get("VIGIL_TRAINING_ENV", ROOT / ".deps/training"))
needs_pytorch = pytest.mark.skipif(
    not ENVIRONMENT.exists(), reason="plugins/plates/training/train has not installed PyTorch"
)


def train(*arguments, status=0, **variables):
    result = subprocess.run(
        [ROOT / "plugins/plates/training/train", *arguments],
        capture_output=True,
        text=True,
        timeout=3 * PATIENCE,
        env=os.environ | variables,
    )
    assert result.returncode == status, result.stderr
    return result


def write_labels(folder, labels):
    (folder / "labels.jsonl").write_text("\n".join(map(json.dumps, labels)))


def test_unknown_command_shows_usage():
    assert "train finetune DIR" in train("reader", status=2).stderr


@needs_pytorch
def test_bad_label_is_named_by_line(tmp_path):
    Image.new("L", (100, 40)).save(tmp_path / "a.jpg")
    write_labels(
        tmp_path,
        [
            {"file": "a.jpg", "text": "ab-123"},
            {"file": "a.jpg", "plates": [{"box": [200, 0, 9, 9]}]},
        ],
    )
    assert "labels.jsonl:2: box [200, 0, 9, 9]" in train("finetune", tmp_path, status=1).stderr


@needs_pytorch
def test_finetuned_models_run_in_vigil_without_public_data(tmp_path):
    need_plugin("plates")
    labels = json_lines((STILLS / "labels.jsonl").read_text())
    write_labels(tmp_path, [label | {"file": str(STILLS / label["file"])} for label in labels])
    train("finetune", tmp_path, "--minutes", "0.02", VIGIL_DATA=str(tmp_path / "absent"))
    models = [f"--{name}={tmp_path}/models/{name}.onnx" for name in ("detector", "recogniser")]
    [result] = json_lines(vigil("read", "--json", *models, STILLS / "near.jpg").stdout)
    assert [plate["text"] for plate in result["plates"]] == ["KT58RXV"]
