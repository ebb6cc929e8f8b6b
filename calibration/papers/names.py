"""The papers that `reproduce` runs. Free of numpy, so that help is quick."""

from enum import StrEnum


class Paper(StrEnum):
    SUBPATTERN = "subpattern"
    HAAR = "haar"
    MSNG = "msng"
    GABOR = "gabor"
    DIRECT = "direct"
