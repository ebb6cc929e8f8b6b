"""The workstation: everything that learns. It sees faces through the code in `edge`."""

import edge  # noqa: F401 - it sets how numpy and onnxruntime behave, so it must load before them
