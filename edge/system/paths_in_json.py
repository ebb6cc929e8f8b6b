"""msgspec hooks for paths, which need not be UTF-8."""

import os
from pathlib import Path


def encode_path(path: Path) -> str:
    return os.fsencode(path).hex()


def decode_path(_kind: type, text: str) -> Path:
    return Path(os.fsdecode(bytes.fromhex(text)))
