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

from calibration.networks import dlib_resnet, intel_reid, minifasnet, yunet
from edge.system.errors import FacelatchError
from edge.system.private import write_private

_MAX_DOWNLOAD = 64 << 20
_TIMEOUT = 30


@dataclass(frozen=True)
class Download:
    file: str
    address: str
    sha256: str

    def is_genuine(self, data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == self.sha256


@dataclass(frozen=True)
class Model:
    parts: tuple[Download, ...]
    convert: Callable[..., bytes]
    """From the content of each part, to ONNX."""
    doing_without: str | None = None
    """The option that needs no such model."""


_INTEL = "face-reidentification-retail-0095"
_INTEL_ADDRESS = (
    "https://storage.openvinotoolkit.org/repositories/open_model_zoo/2022.1/models_bin/3/"
    f"{_INTEL}/FP16/{_INTEL}"
)
_YUNET = Download(
    "face_detection_yunet_2023mar.onnx",
    "https://huggingface.co/opencv/face_detection_yunet/resolve/"
    "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310/face_detection_yunet_2023mar.onnx",
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
_INTEL_LAYERS = Download(
    f"{_INTEL}.xml",
    f"{_INTEL_ADDRESS}.xml",
    "879662c555c826e7a07683f95bb4387b810ab679a8b8c64cc46e07016bb3da2b",
)
_INTEL_WEIGHTS = Download(
    f"{_INTEL}.bin",
    f"{_INTEL_ADDRESS}.bin",
    "4d8cdfa9447ddd6d8b447f76c6eaaa2c9345c1ee0146b94900ee5267ffcb9307",
)
_DLIB = Download(
    "dlib_face_recognition_resnet_model_v1.dat",
    "https://github.com/davisking/dlib-models/raw/master/"
    "dlib_face_recognition_resnet_model_v1.dat.bz2",
    "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
)
_MINIFASNET = Download(
    "2.7_80x80_MiniFASNetV2.pth",
    "https://github.com/minivision-ai/Silent-Face-Anti-Spoofing/raw/"
    "b6d5f04ad78778917853b25c778acef6d5626d15/resources/anti_spoof_models/"
    "2.7_80x80_MiniFASNetV2.pth",
    "a5eb02e1843f19b5386b953cc4c9f011c3f985d0ee2bb9819eea9a142099bec0",
)

DETECTOR = Model((_YUNET,), yunet.convert)
VERIFIERS = {
    "intel": Model((_INTEL_LAYERS, _INTEL_WEIGHTS), intel_reid.convert, "--verifier dlib"),
    "dlib": Model((_DLIB,), dlib_resnet.convert, "--verifier none"),
}
LIVENESS = Model((_MINIFASNET,), minifasnet.convert, "--liveness off")


class ModelStore:
    """The user's own folder, which is never written and stops all downloads; or else a cache."""

    def __init__(self, folder: Path | None) -> None:
        self._downloads = folder is None
        self._folder = folder or platformdirs.user_cache_path("facelatch") / "models"

    def has(self, model: Model) -> bool:
        return all(any(map(Path.is_file, self._places(part))) for part in model.parts)

    def onnx(self, model: Model) -> bytes:
        return model.convert(*(self.content(model, part) for part in model.parts))

    def content(self, model: Model, part: Download) -> bytes:
        for path in filter(Path.is_file, self._places(part)):
            if data := _unpacked(part, path.name, path.read_bytes()):
                return data
            if not self._downloads:
                raise _unavailable(model, part, f"{path} does not match its SHA-256")
        if not self._downloads:
            raise _unavailable(model, part, f"it is not in {self._folder}")
        return self._download(model, part)

    def _places(self, part: Download) -> Iterable[Path]:
        """Unpacked, or as a browser saves it."""
        return self._folder / part.file, self._folder / part.address.rpartition("/")[2]

    def _download(self, model: Model, part: Download) -> bytes:
        try:
            with urlopen(part.address, timeout=_TIMEOUT) as response:
                data = _unpacked(part, part.address, response.read(_MAX_DOWNLOAD))
        except (OSError, HTTPException) as error:
            cause = error.reason if isinstance(error, URLError) else error
            raise _unavailable(model, part, f"the download failed ({cause})") from error
        if data is None:
            raise _unavailable(model, part, "the download does not match its SHA-256")
        self._folder.mkdir(parents=True, exist_ok=True)
        with write_private(self._folder / part.file) as file:
            file.write(data)
        return data


def _unpacked(part: Download, name: str, data: bytes) -> bytes | None:
    if name.endswith(".bz2"):
        try:
            data = bz2.BZ2Decompressor().decompress(data, _MAX_DOWNLOAD)
        except OSError:
            return None
    return data if part.is_genuine(data) else None


def _unavailable(model: Model, part: Download, cause: str) -> FacelatchError:
    option = model.doing_without
    weaker = f"; or, for a weaker lock, train with {option}" if option else ""
    return FacelatchError(
        f"cannot get the model {part.file}: {cause}. Download {part.address} on any machine, "
        f"put it in a folder with the other models, and pass --models FOLDER{weaker}."
    )
