"""Reading a bundle of format 1 into today's matcher, with its own calibration.

Format 1 held two sets of features, a network's and Sp-(2D)²LDA's on a classic front end, and scored

    fusion · closeness of the two cosines - bar · conditions

with a row of `fusion` and `bar` for each of five household sizes. A bundle with a network keeps
that as its front end, and one without keeps its map and matrices. Each bar weight, divided by the
threshold, becomes a weight of today's scale, so the two scores agree at the threshold.
"""

from collections.abc import Mapping

import msgspec
import numpy as np

from edge.recognition.arrays import Floats, unit_length
from edge.recognition.bundle.archive import FORMAT_VERSION, Manifest
from edge.recognition.detection.quality import Flaws
from edge.recognition.features.encoder import Crowding, Encoder, NuisanceSubspace
from edge.recognition.features.kinds import FrontEnd
from edge.recognition.features.occlusion import OcclusionDetector
from edge.recognition.features.projection import Projection
from edge.recognition.scoring.matcher import Matcher
from edge.recognition.scoring.normalisation import Cohort, ImpostorModel, Terms
from edge.recognition.scoring.templates import Templates

# Format 1's places: the two sets of features, its rows, and the conditions in a row.
_CLASSIC, _NETWORK = 0, 1
_ALONE, _TEN_OR_MORE = 0, 4
_CONSTANT, _NUISANCE, _COHORT = 0, slice(1, 4), slice(4, 6)
_FACE_FLAWS, _TEMPLATE_FLAWS, _SHARED_FLAWS = slice(7, 15), slice(15, 23), slice(25, 33)
_AVERAGING = 23
_CROWDING = 7  # among the flaws

_SHARED_CAMERA = 0.4
"""The likeness in the nuisance subspace that stands in for one that is no longer measured."""
_NETWORK_COHORT_PRIOR, _CLASSIC_COHORT_PRIOR = 9, 0.1


def from_version_1(manifest: Manifest, old: Mapping[str, Floats]) -> tuple[Manifest, Matcher]:
    has_network = bool(old["encoder.whitening"].size)
    matcher = (_on_the_network if has_network else _on_the_classic_map)(old, manifest.threshold)
    front_end = FrontEnd.NETWORK if has_network else manifest.front_end
    today = msgspec.structs.replace(manifest, format_version=FORMAT_VERSION, front_end=front_end)
    return today, matcher


def _on_the_network(old: Mapping[str, Floats], threshold: float) -> Matcher:
    """The row for one resident is used, since the classic map hardly counted in it.

    What that row allowed for a shared camera becomes the margin, which the cohort takes over.
    """
    whitening, crowding = old["encoder.whitening"], old["encoder.crowding"]
    size = len(whitening)
    mean, deviation = old["encoder.stranger_cosine"].tolist()
    encoder = Encoder(
        True,
        NuisanceSubspace(np.zeros((1, 1, size), np.float32), np.zeros((size, 0), np.float32)),
        Projection(np.ones((1, 1, 1, 1), np.float32), whitening[None, None], overlapping=True),
        np.ones(1, np.float32),
        OcclusionDetector.blind(size, 1),
        Crowding(crowding[:-1, None], -float(crowding[-1])),
        mean,
        deviation,
    )
    slope, bar = old["strangers.fusion"][_ALONE, _NETWORK], old["strangers.bar"][_ALONE]
    camera = bar[_NUISANCE] @ (_SHARED_CAMERA, _SHARED_CAMERA**2, _SHARED_CAMERA**2)
    weights = _weights(bar / slope / threshold, _NETWORK)
    weights = weights._replace(
        crowding=weights.crowding * threshold,  # it is no part of the scale
        # A camera that brings everyone nearer by d adds d / (1 - mean) to the closeness.
        cohort=np.asarray(1 / (1 - mean) / threshold),
    )
    margin = camera / slope / threshold * 2**0.5
    cohort = Cohort(mean, _NETWORK_COHORT_PRIOR)
    impostors = ImpostorModel(cohort, bar[_CONSTANT] / slope, 1 / slope, weights, margin)
    templates = _templates(old, old["templates.network"][:, None], _NETWORK)
    return Matcher(encoder, templates._replace(nuisance=templates.nuisance[:, :0]), impostors)


def _on_the_classic_map(old: Mapping[str, Floats], threshold: float) -> Matcher:
    """The row for ten residents is used, and a smaller household moves towards the row for one."""
    nuisance = NuisanceSubspace(old["encoder.sittings.mean"], old["encoder.sittings.directions"])
    projection = Projection(old["encoder.projection.left"], old["encoder.projection.right"])
    down, across = projection.left.shape[:2]
    people, length = old["templates.lda"].shape
    blocks = down * across
    encoder = Encoder(
        False,
        nuisance,
        projection,
        np.ones(blocks, np.float32),
        OcclusionDetector.blind(nuisance.mean.size, blocks),
        Crowding(np.zeros((length, 0), np.float32), 0),
        0,
        0,
    )
    slopes = old["strangers.fusion"][:, _CLASSIC]
    bars = old["strangers.bar"] / slopes[:, None] / threshold
    alone, many = bars[_ALONE], bars[_TEN_OR_MORE]
    weights = _weights(np.maximum(alone, many), _CLASSIC)._replace(
        cohort=many[_COHORT].sum(),
        shared_nuisance=np.maximum(alone[_NUISANCE].sum(), many[_NUISANCE].sum()),
    )
    offset = many[_CONSTANT] * threshold
    # Half of what a household of one paid extra. The margin fades more slowly than that did.
    margin = max(float(alone[_CONSTANT] - many[_CONSTANT]), 0) / 2**0.5
    cohort = Cohort(0, _CLASSIC_COHORT_PRIOR)
    features = old["templates.lda"].reshape(people, blocks, length // blocks)
    impostors = ImpostorModel(cohort, offset, 1 / slopes[_TEN_OR_MORE], weights, margin)
    return Matcher(encoder, _templates(old, features, _CLASSIC), impostors)


def _weights(bar: Floats, features: int) -> Terms:
    *by_flaw, crowding = bar[_FACE_FLAWS] + bar[_TEMPLATE_FLAWS] + bar[_SHARED_FLAWS]
    flaws = Flaws(*by_flaw)
    return Terms(*np.zeros(len(Terms._fields), np.float32))._replace(
        crowding=crowding,
        shared_blur=np.asarray(flaws.blur),
        shared_shadow=np.asarray(flaws.shadow),
        shared_flaws=np.asarray((flaws.grey + flaws.small + flaws.dark + flaws.turn) / 4),
        shared_cover=np.asarray(flaws.doubt),
        averaging=bar[_AVERAGING + features],
    )


def _templates(old: Mapping[str, Floats], blocks: Floats, features: int) -> Templates:
    people, count, length = blocks.shape
    return Templates(
        unit_length(blocks).reshape(people, count * length),
        np.ones((people, count), np.float32),
        old["templates.sitting"],
        old["templates.flaws"][:, :_CROWDING],
        np.zeros((people, 2), np.float32),
        old["templates.flaws"][:, _CROWDING],
        old["templates.variety"][:, features],
    )
