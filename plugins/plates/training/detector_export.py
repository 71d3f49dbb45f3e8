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

from .detector import LUMA_MEAN, LUMA_SPREAD, Detector
from .detector_scenes import Scenes


class Packed(nn.Module):
    """The same net on [N, H, W/4, 4], giving [N, H/8, W/8, 9].

    Four neighbouring pixels pose as channels, since 8-bit kernels are slow on a single one.
    """

    def __init__(self, net: Detector) -> None:
        super().__init__()
        self.net = copy.deepcopy(net).eval()
        weight = functional.pad(self.net.fine[0][0].weight.data, (2, 2))
        stem = nn.Conv2d(4, len(weight), (8, 3), (4, 1), (2, 1), bias=False)
        stem.weight.data = weight.reshape(-1, 8, 3, 4).permute(0, 3, 1, 2).contiguous()
        self.net.fine[0][0] = stem

    def forward(self, centred: Tensor) -> Tensor:
        features = self.net.features(centred.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)
        return functional.linear(features, self.net.head.weight.flatten(1), self.net.head.bias)


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, scenes: Scenes) -> None:
        self.scenes, self.left = scenes, 40

    def get_next(self) -> dict[str, np.ndarray] | None:
        self.left -= 1
        luma = np.stack([self.scenes.sample().levels[0] for _ in range(8)])
        centred = (luma.astype(np.float32) - LUMA_MEAN) / LUMA_SPREAD
        return {"centred": centred.reshape(*luma.shape[:2], -1, 4)} if self.left >= 0 else None


def take_bytes(model: onnx.ModelProto) -> None:
    """Makes luma the input. It is the first layer's quantised input already, so this is free."""
    graph = model.graph
    constants = {"luma_scale": np.float32(1 / LUMA_SPREAD), "luma_mean": np.uint8(LUMA_MEAN)}
    graph.initializer.extend(numpy_helper.from_array(np.array(v), k) for k, v in constants.items())
    graph.node.insert(0, helper.make_node("DequantizeLinear", ["luma", *constants], ["centred"]))
    graph.input[0].name = "luma"
    graph.input[0].type.tensor_type.elem_type = onnx.TensorProto.UINT8


def export_detector(net: Detector, scenes: Scenes, output: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        floats, bytes_ = Path(folder, "floats.onnx"), Path(folder, "bytes.onnx")
        torch.onnx.export(
            Packed(net).eval(),
            (torch.zeros(1, 128, 32, 4),),
            floats,
            input_names=["centred"],
            output_names=["cells"],
            dynamic_axes={
                "centred": {0: "pictures", 1: "height", 2: "quarter_width"},
                "cells": {0: "pictures", 1: "rows", 2: "columns"},
            },
            opset_version=17,
            dynamo=False,
        )
        head_bias = onnx.load(floats).graph.node[-1].name
        quantization.quantize_static(
            floats,
            bytes_,
            Calibration(scenes),
            op_types_to_quantize=["Conv", "Add", "Relu", "Resize"],
            nodes_to_exclude=[head_bias],  # positions need more than 8 bits
            per_channel=True,
            reduce_range=True,  # full-range weights saturate on CPUs without VNNI
            activation_type=quantization.QuantType.QUInt8,
        )
        model = onnx.load(bytes_)
    take_bytes(model)
    output.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, output)
