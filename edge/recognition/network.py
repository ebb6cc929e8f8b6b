"""Running an ONNX network."""

import numpy as np
import onnxruntime

from edge.recognition.arrays import Floats, Pixels
from edge.system.errors import BundleError


class Network:
    def __init__(self, model: bytes) -> None:
        options = onnxruntime.SessionOptions()
        # The networks are small: more threads would only spin, and heat the board.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4  # failures arrive as exceptions
        try:
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception as error:  # onnxruntime's errors share no narrower base
            cause = " ".join(str(error).split())
            raise BundleError(f"a network does not load: {cause}. Train a new bundle.") from error
        self._session._model_bytes = None  # a whole second copy, kept only to change providers
        entry = self._session.get_inputs()[0]
        self._input = entry.name
        self.side = entry.shape[-1]

    def __call__(self, picture: Pixels) -> list[Floats]:
        """Every output for one picture."""
        planes = np.ascontiguousarray(picture.transpose(2, 0, 1)[None], np.float32)
        return [output[0] for output in self._session.run(None, {self._input: planes})]
