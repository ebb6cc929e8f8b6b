"""Measurements behind the figures in the docs."""

import edge  # noqa: F401 - it sets how numpy and onnxruntime behave, so it must load before them
