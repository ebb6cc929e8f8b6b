"""What the owner can expect of a bundle, and what would improve it."""

from dataclasses import dataclass

import numpy as np

from calibration.background.build import PHOTO_COUNTS as PHOTO_COUNTS
from calibration.forecast.advice import advise
from calibration.forecast.lookalikes import find_doubles, warn_of_lookalikes
from calibration.forecast.residents import Resident, held_out_scores, refused_share
from calibration.kit import Kit
from calibration.photos.harvest import Harvest
from calibration.report.wording import counted as counted
from calibration.report.wording import listed as listed
from calibration.report.wording import one_in as one_in
from edge.arrays import Floats as Floats
from edge.arrays import unit_length as unit_length
from edge.bundle.contents import Bundle
from edge.enrol.figures import Figure as Figure
from edge.faces.quality import Flaws as Flaws
from edge.match.features import Features as Features
from edge.match.matcher import Matcher as Matcher
from edge.match.sample import Samples as Samples
from edge.match.strangers import HOUSEHOLD_SIZES as HOUSEHOLD_SIZES
from edge.match.strangers import Comparison as Comparison
from edge.match.strangers import Templates as Templates
from edge.visit.evidence import SUPPORT as SUPPORT
from edge.visit.wariness import handicap


@dataclass(frozen=True)
class Forecast:
    residents: list[Resident]
    bar: float
    """What a first try must score."""
    warnings: list[str]
    advice: list[str]


def first_try_bar(threshold: float) -> float:
    return threshold + handicap(1)


def make_forecast(found: Harvest, bundle: Bundle, kit: Kit) -> Forecast:
    people, threshold = bundle.manifest.people, bundle.manifest.threshold
    bar = first_try_bar(threshold)
    residents = []
    for index, (name, figures) in enumerate(found.figures.items()):
        scores = held_out_scores(bundle.matcher, index, figures)
        own = scores[:, index].copy() if len(figures) > 1 else np.zeros(0)
        scores[:, index] = -np.inf
        nearest = [people[other] for other in scores.argmax(axis=1)]
        refused = refused_share(kit.background.resident_scores, len(people), len(figures), bar)
        residents.append(Resident(name, figures, own, scores.max(axis=1), nearest, refused))
    with_network = kit.networks.verifier is not None
    advice = advise(residents, bundle.manifest.stranger_rate, bar, with_network=with_network)
    return Forecast(
        residents, bar, warn_of_lookalikes(residents, find_doubles(found, kit), threshold), advice
    )
