"""Everything that training needs besides the residents' photos."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from calibration import console
from calibration.background.build import build_background
from calibration.background.statistics import GRID, Background, Shipped
from calibration.negatives import Demand, Negatives, read_negatives
from calibration.networks import arcface
from calibration.networks.sources import DETECTOR, LIVENESS, VERIFIER, ModelStore
from calibration.settings import Settings
from edge.recognition.bundle.archive import FrontEnd
from edge.recognition.bundle.contents import Networks
from edge.recognition.detection.align import CHIP_SIDE
from edge.recognition.detection.detect import Detector
from edge.recognition.enrolment.agreement import Agreement
from edge.recognition.features.front_ends import MAPPERS
from edge.recognition.features.sample import Sampler
from edge.system.errors import FacelatchError

# Enough to fill households; and to learn what faces are like, and test that on other people.
_PEOPLE_TO_CHECK = 20
_PEOPLE_TO_LEARN = 200
_FINEST_GRID = 10


@dataclass(frozen=True)
class Kit:
    settings: Settings
    networks: Networks
    background: Background
    negatives: Negatives | None

    def sampler(self) -> Sampler:
        return Sampler(self.networks.verifier, self.settings.front_end)

    def agreement(self) -> Agreement:
        return Agreement(self.background.faces.encoder())


def assemble_kit(settings: Settings, residents: int) -> Kit:
    grid = _parse_grid(settings)
    is_shipped = (
        settings.verifier in ("dlib", "none")
        and settings.front_end is FrontEnd.GABOR
        and grid == GRID
    )
    networks = _networks(settings)
    if is_shipped:
        shipped = Shipped.load()
        background = shipped.fused if networks.verifier else shipped.alone
        if settings.strangers is None:
            return Kit(settings, networks, background, None)
    elif settings.strangers is None:
        raise FacelatchError(
            "facelatch is calibrated for its default front end and grid, with --verifier dlib or "
            "none. For anything else, give it strangers' photos with --strangers DIR."
        )
    least = _PEOPLE_TO_CHECK if is_shipped else _PEOPLE_TO_LEARN
    detector, sample = Detector(networks.detector), Sampler(networks.verifier, settings.front_end)
    demand = Demand(settings.stranger_rate, residents, least)
    negatives = read_negatives(settings.strangers, demand, detector, sample)
    if not is_shipped:
        console.say("Calibrating on the strangers, through imitation cameras. This takes minutes.")
        background = build_background(negatives.through_cameras(detector, sample), grid)
    return Kit(settings, networks, background, negatives)


def _networks(settings: Settings) -> Networks:
    store = ModelStore(settings.models)
    if settings.verifier not in ("dlib", "none"):
        verifier = arcface.convert(Path(settings.verifier), settings.preprocessing)
    elif settings.preprocessing:
        raise FacelatchError("--preprocessing goes only with --verifier FILE. Leave it out.")
    else:
        verifier = None
    # Packed whenever it is at hand, so that door.toml can still switch to it.
    with_liveness = settings.liveness.needs_network or store.has(LIVENESS)
    return Networks(
        store.onnx(DETECTOR),
        store.onnx(VERIFIER) if settings.verifier == "dlib" else verifier,
        store.onnx(LIVENESS) if with_liveness else None,
    )


def _parse_grid(settings: Settings) -> tuple[int, int]:
    blank = np.zeros((CHIP_SIDE, CHIP_SIDE, 3), np.uint8)
    rows, columns, _ = MAPPERS[settings.front_end](blank).shape
    stated = re.fullmatch(r"\s*(\d{1,2})\s*[xX×]\s*(\d{1,2})\s*", settings.grid)
    down, across = (int(stated[1]), int(stated[2])) if stated else (0, 0)
    if not (0 < down <= _FINEST_GRID >= across > 0) or rows % down or columns % across:
        raise FacelatchError(
            f"--grid {settings.grid} does not fit. Give ROWSxCOLUMNS, such as 2x2, that divide the "
            f"front end's {rows}×{columns} map into at most {_FINEST_GRID} each way."
        )
    return down, across
