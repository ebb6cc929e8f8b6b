"""dlib's face ResNet as ONNX: a 150×150 BGR face, 0 to 255, in; 128 numbers out."""

import io
import math
import re
from collections.abc import Iterator

import numpy as np

from calibration.networks.graph import Graph
from edge.recognition.arrays import Floats

_SIDE = 150
_MEAN_BGR = (104.298, 117.001, 122.782)
# Channels and residual blocks. Every stage but the first opens by halving the picture.
_STAGES = ((32, 3), (64, 4), (128, 3), (256, 3), (256, 1))
_LAYER_WITH_WEIGHTS = re.compile(rb"\x01\x05con_4|\x01\x07affine_|\x01\x04fc_2")


def convert(published: bytes) -> bytes:
    tensors = _tensors(published)
    graph = Graph("dlib face ResNet", _SIDE)

    def layer(source: str, outputs: int, kernel: int, stride: int) -> str:
        convolution, (scale, shift) = next(tensors), next(tensors).reshape(2, -1)
        filters = convolution[:-outputs].reshape(outputs, -1, kernel, kernel)
        if filters.shape[1] == 3:  # dlib's input is RGB, over 256
            filters = filters[:, ::-1] / 256
        shift = shift + scale * convolution[-outputs:]
        padding = kernel // 2 if stride == 1 else 0
        return graph.convolve(source, filters, scale, shift, stride=stride, padding=padding)

    def grow(source: str, channels: int, pixels: int) -> str:
        pads = np.array([0, 0, 0, 0, 0, channels, pixels, pixels])
        return graph.add("Pad", source, pads) if pads.any() else source

    flow = graph.add("Sub", graph.input, np.reshape(_MEAN_BGR, (1, 3, 1, 1)))
    flow = graph.add("Relu", layer(flow, 32, 7, 2))
    flow = graph.add("MaxPool", flow, kernel_shape=[3, 3], strides=[2, 2])
    side, depth = 35, 32
    for stage, (channels, blocks) in enumerate(_STAGES):
        for block in range(blocks):
            halves = stage > 0 and block == 0
            branch = graph.add("Relu", layer(flow, channels, 3, 2 if halves else 1))
            branch = layer(branch, channels, 3, 1)
            if halves:  # the two paths then differ in size, and dlib pads with zeros
                flow = graph.add("AveragePool", flow, kernel_shape=[2, 2], strides=[2, 2])
                flow = grow(flow, channels - depth, 0)
                branch = grow(branch, 0, side // 2 - (side - 1) // 2)
                side, depth = side // 2, channels
            flow = graph.add("Relu", graph.add("Add", flow, branch))
    flow = graph.add("Flatten", graph.add("GlobalAveragePool", flow))
    return graph.serialise(graph.add("MatMul", flow, next(tensors).reshape(256, 128)), 128)


def _tensors(published: bytes) -> Iterator[Floats]:
    """Each layer's weights, flat, from input to output. Only for the file whose hash is known."""
    stream = io.BytesIO(published)

    def integer() -> int:
        return int.from_bytes(stream.read(stream.read(1)[0]), "little")

    while layer := _LAYER_WITH_WEIGHTS.search(published, stream.tell()):
        stream.seek(layer.end())
        if b"fc_" in layer[0]:
            integer(), integer()  # its outputs and inputs
        _version, *shape = (integer() for _ in range(5))
        yield np.frombuffer(stream.read(4 * math.prod(shape)), "<f4")
