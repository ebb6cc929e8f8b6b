"""MiniFASNetV2 as ONNX: an 80×80 BGR scene, 0 to 255, in; three logits out."""

import numpy as np

from calibration.networks.graph import Graph
from calibration.networks.torch_file import read_weights
from edge.recognition.arrays import Floats

# Each stage's halving block, its residual blocks' name, and how many of those there are.
_STAGES = (("conv_23", "conv_3", 4), ("conv_34", "conv_4", 6), ("conv_45", "conv_5", 2))
_BATCH_NORM_EPSILON = 1e-5


def convert(published: bytes) -> bytes:
    weights = read_weights(published)
    graph = Graph("MiniFASNetV2", 80)

    def batch_norm(name: str) -> tuple[Floats, Floats]:
        spread = np.sqrt(weights[f"{name}.running_var"] + _BATCH_NORM_EPSILON)
        scale = weights[f"{name}.weight"] / spread
        return scale, weights[f"{name}.bias"] - scale * weights[f"{name}.running_mean"]

    def layer(source: str, name: str, stride: int = 1) -> str:
        filters = weights[f"{name}.conv.weight"]
        flow = graph.convolve(
            source,
            filters,
            *batch_norm(f"{name}.bn"),
            stride=stride,
            padding=int(filters.shape[-1] == 3),
            groups=len(filters) if name.endswith("_dw") else 1,
        )
        slopes = weights.get(f"{name}.prelu.weight")
        return flow if slopes is None else graph.add("PRelu", flow, slopes[:, None, None])

    def bottleneck(source: str, name: str, stride: int) -> str:
        flow = layer(layer(source, f"{name}.conv"), f"{name}.conv_dw", stride)
        return layer(flow, f"{name}.project")

    flow = layer(layer(graph.input, "conv1", 2), "conv2_dw")
    for halving, residuals, count in _STAGES:
        flow = bottleneck(flow, halving, 2)
        for index in range(count):
            flow = graph.add("Add", flow, bottleneck(flow, f"{residuals}.model.{index}", 1))
    flow = graph.add("Flatten", layer(layer(flow, "conv_6_sep"), "conv_6_dw"))
    # The head is linear throughout, so it folds into one matrix.
    scale, shift = batch_norm("bn")
    classes = weights["prob.weight"]
    head = (classes * scale) @ weights["linear.weight"]
    return graph.serialise(graph.add("Gemm", flow, head.T, classes @ shift), 3)
