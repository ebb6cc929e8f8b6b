"""The owner's own 112×112 face network, with its preprocessing folded into it."""

import re
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper

from edge.recognition.detection.align import ARCFACE_SIDE
from edge.recognition.network import Network
from edge.system.errors import BundleError, FacelatchError

PRESETS = {"sface": "rgb,0,1", "insightface": "rgb,127.5,127.5"}
_MAX_BYTES = 512 << 20
_NUMBER = r"\s*(\d+\.?\d*)\s*"
_HOW_TO_STATE = (
    f"Pass --preprocessing with {' or '.join(PRESETS)}, or with ORDER,MEAN,SCALE such as "
    "bgr,127.5,128: the network is then fed (pixel - MEAN) / SCALE."
)


def convert(path: Path, preprocessing: str | None) -> bytes:
    """As the door feeds every network: BGR, 0 to 255."""
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        raise FacelatchError(
            f"--verifier takes intel, dlib, none, or an ONNX file of up to {_MAX_BYTES >> 20} MB, "
            f"and {path} is none of those."
        )
    order, mean, scale = _parse(preprocessing)
    try:
        model = onnx.load_from_string(path.read_bytes())
        _prepend(model.graph, order, mean, scale)
        converted = bytes(model.SerializeToString())
        _try_out(Network(converted))
    except (DecodeError, ValueError, BundleError) as error:
        cause = error.__cause__ or error
        raise FacelatchError(
            f"{path} is not a face network that takes 1×3×112×112 floats and gives one vector: "
            f"{' '.join(str(cause).split())}"
        ) from error
    return converted


def _parse(preprocessing: str | None) -> tuple[list[int], float, float]:
    if preprocessing is None:  # a wrong guess would still give scores, only poor ones
        raise FacelatchError(f"a network's file does not say how to feed it. {_HOW_TO_STATE}")
    text = PRESETS.get(preprocessing.lower(), preprocessing.lower())
    stated = re.fullmatch(rf"\s*(rgb|bgr)\s*,{_NUMBER},{_NUMBER}", text)
    if not stated or not float(stated[3]):
        raise FacelatchError(f"{preprocessing!r} is no preprocessing. {_HOW_TO_STATE}")
    return [2, 1, 0] if stated[1] == "rgb" else [0, 1, 2], float(stated[2]), float(stated[3])


def _prepend(graph: onnx.GraphProto, order: list[int], mean: float, scale: float) -> None:
    weights = {tensor.name for tensor in graph.initializer}  # old exports list these as inputs
    inputs = [entry.name for entry in graph.input if entry.name not in weights]
    if len(inputs) != 1:
        raise ValueError(f"it has {len(inputs)} inputs")
    constants = {"order": np.array(order), "mean": np.float32(mean), "scale": np.float32(scale)}
    for name, value in constants.items():
        graph.initializer.append(numpy_helper.from_array(np.asarray(value), f"door/{name}"))
    steps = [
        helper.make_node("Gather", ["door/bgr", "door/order"], ["door/ordered"], axis=1),
        helper.make_node("Sub", ["door/ordered", "door/mean"], ["door/centred"]),
        helper.make_node("Div", ["door/centred", "door/scale"], inputs),
    ]
    for place, step in enumerate(steps):
        graph.node.insert(place, step)
    shape = 1, 3, ARCFACE_SIDE, ARCFACE_SIDE
    del graph.input[:]
    graph.input.append(helper.make_tensor_value_info("door/bgr", onnx.TensorProto.FLOAT, shape))


def _try_out(network: Network) -> None:
    noise = np.random.default_rng(0).integers(0, 256, (2, ARCFACE_SIDE, ARCFACE_SIDE, 3))
    try:
        first, second = (network(picture)[0].squeeze() for picture in noise)
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise ValueError(str(error)) from error
    if first.ndim != 1 or not 16 <= first.size <= 2048:
        raise ValueError(f"its output has the shape {first.shape}")
    if not np.isfinite(first).all() or np.array_equal(first, second):
        raise ValueError("its output does not follow its input")
