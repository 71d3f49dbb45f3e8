"""Writes the detector as an 8-bit ONNX model, laid out as ONNX Runtime runs it fastest."""

import copy
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnxruntime import quantization
from torch import Tensor, nn
from torch.nn import functional

from .detector import LUMA_MEAN, LUMA_SPREAD, Detector, tiles
from .detector_scenes import Scenes
from .export import OPSET, Batches


class Tiled(nn.Module):
    """The same net on what tiles() gives, with the output [N, H/8, W/8, 9].

    Its first convolution sees 8x8 pixels and steps by 4, so it is a 2x2 one on tiles. That is
    three times as fast, since 8-bit kernels want many channels.
    """

    def __init__(self, net: Detector) -> None:
        super().__init__()
        self.net = copy.deepcopy(net).eval()
        weight = functional.pixel_unshuffle(self.net.fine[0][0].weight.data, 4)
        stem = nn.Conv2d(16, len(weight), 2, bias=False)
        stem.weight.data = weight.contiguous()
        self.net.fine[0][0] = stem

    def forward(self, centred: Tensor) -> Tensor:
        features = self.net.features(centred.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        head = self.net.head
        cells = functional.linear(features.flatten(0, 2), head.weight.flatten(1), head.bias)
        return cells.reshape(*features.shape[:3], head.out_channels)


def centred_tiles(scenes: Scenes) -> np.ndarray:
    batch = np.stack([tiles(scenes.sample().levels[0]) for _ in range(8)])
    return (batch.astype(np.float32) - LUMA_MEAN) / LUMA_SPREAD


def take_bytes(model: onnx.ModelProto) -> None:
    """Makes luma the input. It is the first layer's quantised input already, so this is free."""
    graph = model.graph
    constants = {"luma_scale": np.float32(1 / LUMA_SPREAD), "luma_mean": np.uint8(LUMA_MEAN)}
    graph.initializer.extend(numpy_helper.from_array(np.array(v), k) for k, v in constants.items())
    graph.node.insert(0, helper.make_node("DequantizeLinear", ["tiles", *constants], ["centred"]))
    graph.input[0].name = "tiles"
    graph.input[0].type.tensor_type.elem_type = onnx.TensorProto.UINT8


def export_detector(net: Detector, scenes: Scenes, output: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        floats, bytes_ = Path(folder, "floats.onnx"), Path(folder, "bytes.onnx")
        torch.onnx.export(
            Tiled(net).eval(),
            (torch.from_numpy(centred_tiles(scenes)),),
            floats,
            input_names=["centred"],
            output_names=["cells"],
            dynamic_axes={
                "centred": {0: "pictures", 1: "tile_rows", 2: "tile_columns"},
                "cells": {0: "pictures", 1: "rows", 2: "columns"},
            },
            opset_version=OPSET,
            dynamo=False,
        )
        quantization.quantize_static(
            floats,
            bytes_,
            Batches("centred", (centred_tiles(scenes) for _ in range(40))),
            # The last layer is left out, since positions need more than 8 bits.
            op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
            # Leaving out the rarest values makes the steps finer.
            calibrate_method=quantization.CalibrationMethod.Percentile,
            per_channel=True,
            reduce_range=True,  # full-range weights saturate on CPUs without VNNI
            activation_type=quantization.QuantType.QUInt8,
        )
        model = onnx.load(bytes_)
    take_bytes(model)
    output.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, output)
