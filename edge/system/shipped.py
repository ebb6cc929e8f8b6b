"""The files that come with the program: the manual, the units and the installer."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent
"""Holds `docs`, `systemd` and `requirements.lock`, in a wheel as in a clone."""
