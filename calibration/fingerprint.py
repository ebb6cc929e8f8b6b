"""A digest of everything besides a photo that decides what is measured in it."""

import hashlib
import platform
import sys
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import pi_heif
import PIL

import edge
from calibration.inputs import TrainingInputs
from calibration.photos.packing import pack


def fingerprint_of(inputs: TrainingInputs) -> bytes:
    """The source is its own version number, which nobody can forget to raise."""
    folders = Path(edge.__file__).parent, Path(__file__).with_name("photos")
    sources = [file.read_bytes() for folder in folders for file in sorted(folder.rglob("*.py"))]
    libraries = [library.__version__ for library in (cv2, np, onnxruntime, pi_heif, PIL)]
    networks = inputs.networks.detector, inputs.networks.verifier
    signing = inputs.front_end, inputs.encoder
    parts = sources, libraries, sys.version, platform.machine(), networks, signing
    return hashlib.sha256(pack(parts)).digest()
