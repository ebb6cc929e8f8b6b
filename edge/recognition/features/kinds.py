"""Which front end a bundle has. Free of numpy, because the control process reads manifests."""

from enum import StrEnum


class FrontEnd(StrEnum):
    NETWORK = "network"
    GABOR = "gabor"
    HAAR = "haar"
    PIXELS = "pixels"
