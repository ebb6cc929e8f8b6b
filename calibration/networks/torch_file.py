"""Reading PyTorch's legacy weight files without PyTorch, and without running what they name."""

import io
import pickle
from collections import OrderedDict
from typing import Any

import numpy as np
from numpy.typing import NDArray


class _WeightsOnly(pickle.Unpickler):
    def __init__(self, stream: io.BytesIO, storages: dict[str, NDArray[Any]]) -> None:
        super().__init__(stream)
        self._storages = storages

    def find_class(self, module: str, name: str) -> Any:
        allowed = {
            "collections.OrderedDict": OrderedDict,
            "torch._utils._rebuild_tensor_v2": _view,
            "torch.FloatStorage": np.dtype("<f4"),
            "torch.LongStorage": np.dtype("<i8"),
        }
        if f"{module}.{name}" not in allowed:
            raise pickle.UnpicklingError(f"a weight file has no need of {module}.{name}")
        return allowed[f"{module}.{name}"]

    def persistent_load(self, pid: Any) -> NDArray[Any]:
        _, kind, key, _device, length, _ = pid
        return self._storages.setdefault(key, np.empty(length, kind))


def _view(
    storage: NDArray[Any], offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: object
) -> NDArray[Any]:
    size = storage.itemsize
    return np.ndarray(shape, storage.dtype, storage, offset * size, [s * size for s in strides])


def read_weights(published: bytes) -> dict[str, NDArray[Any]]:
    """Five pickles, then the storages that the tensors are views of."""
    stream = io.BytesIO(published)
    storages: dict[str, NDArray[Any]] = {}
    _magic, _protocol, _system, tensors, order = (
        _WeightsOnly(stream, storages).load() for _ in range(5)
    )
    for key in order:
        stream.read(8)  # its length
        stream.readinto(storages[key].data)
    return {name.removeprefix("module."): tensor for name, tensor in tensors.items()}
