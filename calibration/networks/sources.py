"""Where the networks come from. Each file is checked against its SHA-256 before it is parsed."""

import bz2
import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.error import URLError
from urllib.request import urlopen

import platformdirs

from calibration.networks import dlib_resnet, minifasnet, yunet
from edge.system.errors import FacelatchError
from edge.system.private import write_private

_MAX_DOWNLOAD = 64 << 20
_TIMEOUT = 30


@dataclass(frozen=True)
class Model:
    file: str
    address: str
    sha256: str
    convert: Callable[[bytes], bytes]

    def is_genuine(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256


DETECTOR = Model(
    "face_detection_yunet_2023mar.onnx",
    "https://huggingface.co/opencv/face_detection_yunet/resolve/"
    "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310/face_detection_yunet_2023mar.onnx",
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    yunet.convert,
)
VERIFIER = Model(
    "dlib_face_recognition_resnet_model_v1.dat",
    "https://github.com/davisking/dlib-models/raw/master/"
    "dlib_face_recognition_resnet_model_v1.dat.bz2",
    "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
    dlib_resnet.convert,
)
LIVENESS = Model(
    "2.7_80x80_MiniFASNetV2.pth",
    "https://github.com/minivision-ai/Silent-Face-Anti-Spoofing/raw/"
    "b6d5f04ad78778917853b25c778acef6d5626d15/resources/anti_spoof_models/"
    "2.7_80x80_MiniFASNetV2.pth",
    "a5eb02e1843f19b5386b953cc4c9f011c3f985d0ee2bb9819eea9a142099bec0",
    minifasnet.convert,
)
_DOING_WITHOUT = {VERIFIER.file: "--verifier none", LIVENESS.file: "--liveness off"}


class ModelStore:
    """The user's own folder, which is never written and stops all downloads; or else a cache."""

    def __init__(self, folder: Path | None) -> None:
        self._downloads = folder is None
        self._folder = folder or platformdirs.user_cache_path("facelatch") / "models"

    def has(self, model: Model) -> bool:
        return any(path.is_file() for path in self._places(model))

    def onnx(self, model: Model) -> bytes:
        for path in filter(Path.is_file, self._places(model)):
            if data := _unpacked(model, path.name, path.read_bytes()):
                return model.convert(data)
            if not self._downloads:
                raise _unavailable(model, f"{path} does not match its SHA-256")
        if not self._downloads:
            raise _unavailable(model, f"it is not in {self._folder}")
        return model.convert(self._download(model))

    def _places(self, model: Model) -> Iterable[Path]:
        """Unpacked, or as a browser saves it."""
        return self._folder / model.file, self._folder / model.address.rpartition("/")[2]

    def _download(self, model: Model) -> bytes:
        try:
            with urlopen(model.address, timeout=_TIMEOUT) as response:
                data = _unpacked(model, model.address, response.read(_MAX_DOWNLOAD))
        except (OSError, HTTPException) as error:
            cause = error.reason if isinstance(error, URLError) else error
            raise _unavailable(model, f"the download failed ({cause})") from error
        if data is None:
            raise _unavailable(model, "the download does not match its SHA-256")
        self._folder.mkdir(parents=True, exist_ok=True)
        with write_private(self._folder / model.file) as file:
            file.write(data)
        return data


def _unpacked(model: Model, name: str, data: bytes) -> bytes | None:
    if name.endswith(".bz2"):
        try:
            data = bz2.BZ2Decompressor().decompress(data, _MAX_DOWNLOAD)
        except OSError:
            return None
    return data if model.is_genuine(data) else None


def _unavailable(model: Model, cause: str) -> FacelatchError:
    option = _DOING_WITHOUT.get(model.file)
    weaker = f"; or, for a weaker lock, train with {option}" if option else ""
    return FacelatchError(
        f"cannot get the model {model.file}: {cause}. Download {model.address} on any machine, "
        f"put it in a folder with the other models, and pass --models FOLDER{weaker}."
    )
