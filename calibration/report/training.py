"""The report on a bundle."""

from pathlib import Path

import numpy as np

from calibration.evaluation.tradeoff import Scores
from calibration.forecast import Forecast
from calibration.forecast.residents import Resident
from calibration.inputs import TrainingInputs
from calibration.photos.reading import EnrolmentFaces
from calibration.report import charts
from calibration.report.page import Person, Portrait, write_page
from calibration.wording import counted
from edge.recognition.bundle.contents import Bundle


def write_training_report(
    path: Path, found: EnrolmentFaces, bundle: Bundle, inputs: TrainingInputs, forecast: Forecast
) -> None:
    residents, bar = forecast.residents, forecast.bar
    own = np.concatenate([resident.held_out for resident in residents])
    each_other = np.concatenate([resident.on_others for resident in residents])
    groups = {
        "Residents, each file left out in turn": own,
        "Residents on each other (stand-ins)": each_other,
    }
    strangers, label = each_other, "Stand-in strangers"
    if inputs.negatives:
        label = "Your strangers"
        faces = bundle.matcher.encoder(inputs.negatives.crowd.by_camera[0])
        strangers = groups[label] = bundle.matcher.scores(faces).max(axis=1)
    write_page(
        path,
        "training.html",
        [_person(one, found, bar) for one in sorted(residents, key=lambda r: -r.refusals(bar))],
        household=counted(len(residents), "person"),
        settings=inputs.settings,
        forecast=forecast,
        distributions=charts.distributions(groups, bar),
        tradeoff=charts.tradeoff(Scores(own, strangers), bar, label),
        notes=sorted(found.notes.items()),
        left_out=sorted(found.left_out.items()),
    )


def _person(resident: Resident, found: EnrolmentFaces, bar: float) -> Person:
    facts = [counted(len(resident.files), "file")]
    if resident.refused_another_day is not None:
        facts.append(f"typically {resident.refused_another_day:.0%} of first tries refused")
    if resident.flaws:
        facts.append(f"faces mostly {', '.join(resident.flaws)}")
    figures = found.figures[resident.name]
    portraits, refused = [], resident.refused_files(bar)
    for file in resident.held_out.argsort().tolist() or [0]:
        figure, scores = figures[file], resident.held_out[file : file + 1]
        caption = "".join(f"{score:.1f}" for score in scores)
        flagged = file in refused or figure.path in found.notes
        portraits.append(Portrait(figure.path, figure.thumbnail, caption, flagged))
    return Person(resident.name, facts, portraits)
