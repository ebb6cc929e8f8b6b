"""Intel's face-reidentification-retail-0095, from OpenVINO's IR format to ONNX.

A 128×128 BGR face, 0 to 255, goes in. The network ends in two linear steps: an 8×8 depthwise
convolution g, then a matrix W. So position p of its last feature map f contributes W(g_p ⊙ f_p) to
the embedding. Those contributions come out as (256, 8, 2), added up within each half of each row.
Their sum is the embedding.
"""

from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from calibration.networks.graph import Graph
from edge.recognition.arrays import Floats

_SIDE = 128
_CONVOLUTIONS = ("Convolution", "GroupConvolution")
_SAME_IN_ONNX = {
    "Add": "Add",
    "Multiply": "Mul",
    "Sigmoid": "Sigmoid",
    "AvgPool": "GlobalAveragePool",
}


class _Layer(NamedTuple):
    kind: str
    settings: dict[str, str]
    inputs: list["_Layer"]
    weights: Floats
    """Of a constant. Empty for the other kinds."""


def convert(description: bytes, weights: bytes) -> bytes:
    """Only for the files whose hashes are known."""
    graph = Graph("Intel face re-identification", _SIDE)
    built: dict[int, str] = {}

    def build(layer: _Layer) -> str:
        if id(layer) not in built:
            built[id(layer)] = translate(layer)
        return built[id(layer)]

    def translate(layer: _Layer) -> str:
        if layer.kind == "Parameter":
            return graph.input
        first, last = layer.inputs[0], layer.inputs[-1]
        if layer.kind == "PReLU":  # each has one slope, and onnxruntime fuses only LeakyRelu
            return graph.add("LeakyRelu", build(first), alpha=last.weights.item())
        if layer.kind == "Add" and first.kind in _CONVOLUTIONS and last.kind == "Const":
            return convolve(first, last.weights.ravel())
        operands = (one.weights if one.kind == "Const" else build(one) for one in layer.inputs)
        return graph.add(_SAME_IN_ONNX[layer.kind], *operands)

    def convolve(layer: _Layer, bias: Floats) -> str:
        source, filters = layer.inputs[0], layer.inputs[1].weights
        return graph.convolve(
            build(source),
            filters.reshape(len(bias), *filters.shape[-3:]),
            np.ones_like(bias),
            bias,
            stride=_numbers(layer.settings["strides"])[0],
            padding=_numbers(layer.settings["pads_begin"])[0],
            groups=len(filters) if layer.kind == "GroupConvolution" else 1,
        )

    pooled, matrix = _read(description, weights).inputs[0].inputs
    depthwise, bias = pooled.inputs
    last_map, pooling = depthwise.inputs
    *_, rows, columns = pooling.weights.shape
    weighted = graph.add("Mul", build(last_map), pooling.weights.reshape(1, -1, rows, columns))
    shift = matrix.weights[..., 0, 0] @ bias.weights.ravel() / (rows * columns)
    contributions = graph.convolve(weighted, matrix.weights, np.ones_like(shift), shift)
    half = [1, columns // 2]
    means = graph.add("AveragePool", contributions, kernel_shape=half, strides=half)
    return graph.serialise(graph.add("Mul", means, np.array(columns / 2)), len(shift), rows, 2)


def _read(description: bytes, weights: bytes) -> _Layer:
    """The last layer, which leads to all the others."""
    root = ElementTree.fromstring(description)
    sources: dict[str, dict[int, str]] = {}
    for edge in root.iterfind("edges/edge"):
        port = int(edge.attrib["to-port"])
        sources.setdefault(edge.attrib["to-layer"], {})[port] = edge.attrib["from-layer"]
    layers: dict[str, _Layer] = {}
    for entry in root.iterfind("layers/layer"):
        name, kind = entry.attrib["id"], entry.attrib["type"]
        settings = {k: v for data in entry.iterfind("data") for k, v in data.attrib.items()}
        inputs = [layers[source] for _, source in sorted(sources.get(name, {}).items())]
        values = np.zeros(0, np.float32)
        if kind == "Const":
            stored = weights[int(settings["offset"]) :][: int(settings["size"])]
            values = np.frombuffer(stored, "<f2").astype(np.float32)
            values = values.reshape(_numbers(settings["shape"]))
        layers[name] = inputs[0] if kind == "Convert" else _Layer(kind, settings, inputs, values)
    return next(layer for layer in layers.values() if layer.kind == "Result")


def _numbers(text: str) -> list[int]:
    return [int(part) for part in text.split(",")]
