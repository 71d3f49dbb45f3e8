"""Writes a PyTorch model as ONNX with 8-bit convolutions, and opens such files."""

import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
import torch
from numpy.typing import NDArray
from onnxruntime import quantization

OPSET = 17


class Batches(quantization.CalibrationDataReader):
    def __init__(self, name: str, batches: Iterable[NDArray[Any]]) -> None:
        self.feeds = ({name: batch} for batch in batches)

    def get_next(self) -> dict[str, NDArray[Any]] | None:
        return next(self.feeds, None)


def export(
    model: torch.nn.Module,
    batches: list[NDArray[Any]],
    axes: dict[str, dict[int, str]],
    path: Path,
) -> None:
    """`axes` names the input, then the outputs, each with its variable axes.

    The batches are typical inputs, which set the range of each 8-bit activation.
    """
    name, *outputs = axes
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        exact = Path(folder) / "exact.onnx"
        torch.onnx.export(
            model.eval(),
            (torch.from_numpy(batches[0][:1]),),
            exact,
            input_names=[name],
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )
        quantization.quant_pre_process(exact, exact, skip_symbolic_shape=True)
        quantization.quantize_static(
            exact,
            path,
            Batches(name, batches),
            op_types_to_quantize=["Conv", "Relu"],
            per_channel=True,
            # Full-range weights can saturate on AVX2 processors without VNNI.
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            extra_options={"CalibMovingAverage": True},
        )


def set_metadata(path: Path, metadata: dict[str, str]) -> None:
    model = onnx.load(path)
    onnx.helper.set_model_props(model, metadata)
    # Pre-processing lists every domain that its own runtime knows, which an older one may refuse.
    del model.opset_import[:]
    model.opset_import.append(onnx.helper.make_opsetid("", OPSET))
    onnx.save(model, path)


def open_session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
