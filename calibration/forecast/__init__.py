"""What the owner can expect of a bundle, and what would improve it."""

from dataclasses import dataclass

from calibration.forecast.advice import advise, not_enrolled
from calibration.forecast.lookalikes import find_doubles, warn_of_lookalikes
from calibration.forecast.residents import Resident, assess_residents
from calibration.inputs import TrainingInputs
from calibration.photos.reading import EnrolmentFaces
from edge.recognition.bundle.contents import Bundle
from edge.recognition.visit.attempts import threshold_rise


@dataclass(frozen=True)
class Forecast:
    residents: list[Resident]
    bar: float
    """What a first try must score."""
    warnings: list[str]
    advice: list[str]


def first_try_bar(threshold: float) -> float:
    return threshold + threshold_rise(1)


def make_forecast(found: EnrolmentFaces, bundle: Bundle, inputs: TrainingInputs) -> Forecast:
    threshold = bundle.manifest.threshold
    bar, usual_scores = first_try_bar(threshold), inputs.background.resident_scores
    residents = list(assess_residents(found.figures, bundle.matcher, usual_scores, bar))
    with_network = inputs.networks.verifier is not None
    advice = advise(residents, bundle.manifest.stranger_rate, bar, with_network=with_network)
    warnings = warn_of_lookalikes(residents, find_doubles(found, inputs), threshold)
    return Forecast(residents, bar, warnings, [*not_enrolled(found.faceless), *advice])
