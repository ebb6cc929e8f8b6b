"""Assembling an ONNX graph layer by layer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from edge.recognition.arrays import Floats

# Old enough for every onnxruntime that the door accepts.
_OPSET = 13
_IR_VERSION = 7


class Graph:
    """Takes a batch of square, three-channel pictures. Each call returns its output's name."""

    input = "input"

    def __init__(self, name: str, side: int) -> None:
        self._name = name
        self._side = side
        self._nodes: list[NodeProto] = []
        self._weights: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [item if isinstance(item, str) else self._store(item) for item in inputs]
        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def convolve(
        self,
        source: str,
        filters: Floats,
        scale: Floats,
        shift: Floats,
        *,
        stride: int = 1,
        padding: int = 0,
        groups: int = 1,
    ) -> str:
        """A convolution, with the scale and shift per channel that follow it folded in."""
        return self.add(
            "Conv",
            source,
            filters * scale[:, None, None, None],
            shift,
            strides=[stride] * 2,
            pads=[padding] * 4,
            group=groups,
        )

    def serialise(self, output: str, *output_shape: int) -> bytes:
        def declare(name: str, shape: Sequence[int]) -> Any:
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])

        graph = helper.make_graph(
            self._nodes,
            self._name,
            [declare(self.input, [3, self._side, self._side])],
            [declare(output, output_shape)],
            self._weights,
        )
        model = helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION
        )
        return bytes(model.SerializeToString())

    def _store(self, values: NDArray[Any]) -> str:
        name = f"weights{len(self._weights)}"
        kind = np.float32 if values.dtype.kind == "f" else np.int64
        self._weights.append(numpy_helper.from_array(values.astype(kind), name))
        return name
