"""Everything that training needs besides the residents' photos."""

import json
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from calibration import console
from calibration.background.statistics import GRID, Background
from calibration.negatives import Demand, Negatives, read_negatives
from calibration.networks import arcface
from calibration.networks.sources import DETECTOR, LIVENESS, VERIFIERS, ModelStore
from calibration.settings import Settings
from calibration.wording import one_in
from edge.recognition.bundle.contents import Networks
from edge.recognition.detection.align import CHIP_SIDE
from edge.recognition.detection.detect import Detector
from edge.recognition.enrolment.agreement import Agreement
from edge.recognition.features.encoder import Encoder
from edge.recognition.features.front_ends import MAPPERS
from edge.recognition.features.kinds import FrontEnd
from edge.recognition.features.sample import Sampler
from edge.system.errors import FacelatchError

# Enough to fill households; and to learn what faces are like, and test that on other people.
_PEOPLE_TO_CHECK = 20
_PEOPLE_TO_LEARN = 200
_FINEST_GRID = 10


@dataclass(frozen=True)
class TrainingInputs:
    settings: Settings
    networks: Networks
    background: Background
    negatives: Negatives | None

    @property
    def front_end(self) -> FrontEnd:
        return self.settings.front_end or FrontEnd.NETWORK

    @cached_property
    def encoder(self) -> Encoder:
        """The background's own, before it is adapted to any household."""
        return self.background.faces.encoder()

    def sampler(self) -> Sampler:
        return Sampler(self.networks.verifier, self.front_end)

    def agreement(self) -> Agreement:
        return Agreement(self.encoder)


def verifier_kind(settings: Settings) -> str:
    """A built-in network's name, "none", or "own" for a file."""
    return str(settings.verifier) if settings.verifier in (*VERIFIERS, "none") else "own"


def gather_inputs(settings: Settings, residents: int) -> TrainingInputs:
    store = ModelStore(settings.models)
    settings = _completed(settings, store)
    front_end = settings.front_end or FrontEnd.NETWORK
    grid = None
    if front_end is not FrontEnd.NETWORK:
        grid = _parse_grid(settings.grid, front_end) if settings.grid else GRID
    is_shipped = settings.verifier in VERIFIERS or (front_end, grid) == (FrontEnd.GABOR, GRID)
    networks, negatives = _networks(settings, store), None
    if settings.strangers is not None:
        least = _PEOPLE_TO_CHECK if is_shipped else _PEOPLE_TO_LEARN
        detector, sample = Detector(networks.detector), Sampler(networks.verifier, front_end)
        demand = Demand(settings.stranger_rate, residents, least)
        negatives = read_negatives(settings.strangers, demand, detector, sample)
    if is_shipped:
        background = Background.load(str(settings.verifier))
    elif negatives is not None:
        background = _learn_background(negatives, detector, sample, grid)
    else:
        raise FacelatchError(
            "facelatch is calibrated for --verifier intel and dlib, and for none with its "
            "default front end and grid. For anything else, give it strangers' photos with "
            "--strangers DIR."
        )
    return TrainingInputs(settings, networks, background, negatives)


def _learn_background(
    negatives: Negatives, detector: Detector, sample: Sampler, grid: tuple[int, int] | None
) -> Background:
    from calibration.background.build import build_background  # scikit-learn loads slowly

    console.say("Calibrating on the strangers, through imitation cameras. This takes minutes.")
    crowd = negatives.through_cameras(detector, sample)
    background = build_background(crowd, grid, {"data": "the owner's own strangers"})
    measured = one_in(json.loads(background.provenance)["measured_rate"])
    console.say(f"Measured down to {measured} pairs of faces. Rarer rates are extrapolated.")
    return background


def _completed(settings: Settings, store: ModelStore) -> Settings:
    """With the verifier and the front end that will really be used."""
    verifier = settings.verifier or "intel"
    lacks_intel = settings.models is not None and not store.has(VERIFIERS["intel"])
    if settings.verifier is None and lacks_intel and store.has(VERIFIERS["dlib"]):
        console.say(
            "The models folder lacks Intel's face network, so dlib's is used. It refuses "
            "residents more often."
        )
        verifier = "dlib"
    if verifier == "none":
        if settings.front_end is FrontEnd.NETWORK:
            raise FacelatchError("--front-end network needs a network. Leave out --verifier none.")
        return replace(settings, verifier=verifier, front_end=settings.front_end or FrontEnd.GABOR)
    if settings.grid or settings.front_end not in (None, FrontEnd.NETWORK):
        console.say(
            "The face network is the front end. --front-end and --grid apply only with "
            "--verifier none."
        )
    return replace(settings, verifier=verifier, front_end=FrontEnd.NETWORK)


def _networks(settings: Settings, store: ModelStore) -> Networks:
    name, verifier = verifier_kind(settings), None
    if name == "own":
        verifier = arcface.convert(Path(str(settings.verifier)), settings.preprocessing)
    elif settings.preprocessing:
        raise FacelatchError("--preprocessing goes only with --verifier FILE. Leave it out.")
    # Packed whenever it is at hand, so that door.toml can still switch to it.
    with_liveness = settings.liveness.needs_network or store.has(LIVENESS)
    return Networks(
        store.onnx(DETECTOR),
        store.onnx(VERIFIERS[name]) if name in VERIFIERS else verifier,
        store.onnx(LIVENESS) if with_liveness else None,
    )


def _parse_grid(text: str, front_end: FrontEnd) -> tuple[int, int]:
    blank = np.zeros((CHIP_SIDE, CHIP_SIDE, 3), np.uint8)
    rows, columns, _ = MAPPERS[front_end](blank).shape
    stated = re.fullmatch(r"\s*(\d{1,2})\s*[xX×]\s*(\d{1,2})\s*", text)
    down, across = (int(stated[1]), int(stated[2])) if stated else (0, 0)
    if not (0 < down <= _FINEST_GRID >= across > 0) or rows % down or columns % across:
        raise FacelatchError(
            f"--grid {text} does not fit. Give ROWSxCOLUMNS, such as 2x2, that divide the "
            f"front end's {rows}×{columns} map into at most {_FINEST_GRID} each way."
        )
    return down, across
