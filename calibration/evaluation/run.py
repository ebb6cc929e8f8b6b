"""A labelled folder in, a summary out."""

from calibration import console
from calibration.evaluation.draws import HOUSEHOLD, PHOTOS_EACH, Plan, fit_sizes
from calibration.evaluation.shots import Meter, measure_corpus
from calibration.evaluation.summary import Summary
from calibration.evaluation.trials import run_trials
from calibration.inputs import gather_inputs
from calibration.photos.album import Album
from calibration.settings import Settings
from calibration.wording import counted
from edge.system.errors import FacelatchError


def evaluate_album(
    album: Album,
    settings: Settings,
    household: int | None,
    photos_each: int | None,
    draws: int,
    seed: int,
) -> Summary:
    inputs = gather_inputs(settings, fit_sizes(album, household, photos_each)[0])
    corpus = measure_corpus(album, Meter(inputs))
    console.list_left_out(corpus.album.left_out)
    # Again, because some files may have proved unreadable.
    plan = Plan(*fit_sizes(corpus.album, household, photos_each), draws, seed)
    if not any(shot.samples for shot in corpus.shots.values()):
        raise FacelatchError("no file shows a usable face. Use photos taken from the front.")
    if plan.household < (household or HOUSEHOLD) or plan.photos_each < (photos_each or PHOTOS_EACH):
        console.say(
            f"The folder is too small for the usual draw, so each household is "
            f"{counted(plan.household, 'person')} with {counted(plan.photos_each, 'file')} each."
        )
    return Summary(
        inputs.settings, plan, corpus, run_trials(plan.draw(corpus.album), corpus, inputs)
    )
