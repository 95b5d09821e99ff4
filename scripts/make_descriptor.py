"""Make the gate's learned descriptor: `python scripts/make_descriptor.py [OUT.onnx]`.

It is ResNet-18 without its last block and classifier, quantised to 8 bits. Nothing is trained:
the weights are timm's, and the ranges of the activations come from scikit-image's photographs.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import skimage.data
from huggingface_hub import hf_hub_download
from onnx import helper, numpy_helper
from onnxruntime import quantization
from safetensors.numpy import load_file

from saccade.gate.descriptors import EDGE, WEIGHTS, network_input

SOURCE = "timm/resnet18.a1_in1k"
BLOCKS = ("1.0", "1.1", "2.0", "2.1", "3.0", "3.1", "4.0")
POOLED = ("2.1", "3.0", "3.1", "4.0")  # from textures to things
PHOTOGRAPHS = ("astronaut", "chelsea", "coffee", "rocket")


class Graph:
    """An ONNX graph that is being built from ResNet's weights."""

    def __init__(self, weights: dict[str, Any]) -> None:
        self._weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], name, **attributes))
        return name

    def convolve(self, x: str, layer: str, norm: str, stride: int = 1) -> str:
        """Add a convolution, with its batch normalisation folded in."""
        w = self._weights
        scale = w[f"{norm}.weight"] / np.sqrt(w[f"{norm}.running_var"] + 1e-5)
        kernel = w[f"{layer}.weight"] * scale[:, None, None, None]
        bias = w[f"{norm}.bias"] - scale * w[f"{norm}.running_mean"]
        self.constants += map(numpy_helper.from_array, (kernel, bias), (layer, norm))
        pads = [kernel.shape[-1] // 2] * 4
        return self.add("Conv", x, layer, norm, strides=[stride] * 2, pads=pads)

    def block(self, x: str, name: str) -> str:
        halves = f"{name}.downsample.0.weight" in self._weights
        stride = 2 if halves else 1
        y = self.add("Relu", self.convolve(x, f"{name}.conv1", f"{name}.bn1", stride))
        y = self.convolve(y, f"{name}.conv2", f"{name}.bn2")
        if halves:
            x = self.convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", 2)
        return self.add("Relu", self.add("Add", x, y))


def build() -> onnx.ModelProto:
    graph = Graph(load_file(hf_hub_download(SOURCE, "model.safetensors")))
    x = graph.add("Relu", graph.convolve("picture", "conv1", "bn1", 2))
    x = graph.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    pooled = []
    for block in BLOCKS:
        x = graph.block(x, f"layer{block}")
        if block in POOLED:
            pooled.append(graph.add("GlobalAveragePool", x))
    vector = graph.add("Concat", *pooled, axis=1)
    ends = [
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
        for name, shape in (("picture", [1, 3, EDGE, EDGE]), (vector, [1, None, 1, 1]))
    ]
    return helper.make_model(
        helper.make_graph(graph.nodes, "descriptor", *ends, graph.constants),
        opset_imports=[helper.make_opsetid("", 17)],
        ir_version=8,
    )


def crops() -> Iterator[dict[str, Any]]:
    for name in PHOTOGRAPHS:
        photo = getattr(skimage.data, name)()
        height, width = photo.shape[:2]
        for part in (photo, photo[: height // 2, : width // 2], photo[height // 2 :, width // 2 :]):
            yield {"picture": network_input(part)}


class Calibration(quantization.CalibrationDataReader):
    """The pictures from which the quantiser learns the ranges of the activations."""

    def __init__(self) -> None:
        self._crops = crops()

    def get_next(self) -> dict[str, Any] | None:
        return next(self._crops, None)


def main(out: Path) -> None:
    quantization.quantize_static(
        build(),
        out,
        Calibration(),
        quant_format=quantization.QuantFormat.QOperator,
        op_types_to_quantize=["Conv", "Relu", "Add", "MaxPool"],
        activation_type=quantization.QuantType.QUInt8,
        per_channel=True,
        reduce_range=True,  # or the sums overflow on x86 processors without VNNI
    )
    print(f"{out}: {out.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else WEIGHTS)
