"""The trainer's commands. They join `facelatch` by entry point, and load their work lazily."""

import json
from pathlib import Path
from typing import Annotated

import typer

from calibration import options
from calibration.commandline import needing, print_lines
from calibration.settings import Settings, parse_rate
from calibration.wording import counted
from edge.system.errors import FacelatchError
from edge.system.settings.faces import Liveness

_WARNINGS_SHOWN = 10


def train(
    photos: options.Photos,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="BUNDLE", help="To write.")],
    models: options.Models = None,
    liveness: options.LivenessMode = Settings.liveness,
    stranger_rate: options.StrangerRate = "1/10000",
    strangers: options.Strangers = None,
    verifier: options.Verifier = Settings.verifier,
    preprocessing: options.Preprocessing = None,
    front_end: options.FrontEndName = Settings.front_end,
    grid: options.Grid = Settings.grid,
    report: options.Report = None,
    no_cache: options.NoCache = False,
    portraits: options.Portraits = False,
) -> None:
    """Turn folders of photos or short clips into a bundle for the door."""
    with needing("train"):
        from calibration import console
        from calibration.destination import check_bundle_destination, check_report_destination
        from calibration.photos import cache_folders
        from calibration.photos.album import open_album

    rate = parse_rate(stranger_rate)
    settings = Settings(models, liveness, rate, strangers, verifier, preprocessing, front_end, grid)
    cache_folders.remove_abandoned_caches()
    if no_cache:
        cache_folders.remove_cache(photos)
    try:
        album = open_album(photos)
    except FacelatchError:
        cache_folders.remove_cache(photos)  # the last person may have been deleted
        raise
    check_bundle_destination(output)
    if report:
        if report.resolve() == output.resolve():
            raise FacelatchError(f"the bundle and the report are both {report}. Name two files.")
        check_report_destination(report)
    with needing("train"):  # these take a second, which a slip should not wait for
        from calibration.forecast import make_forecast
        from calibration.inputs import gather_inputs
        from calibration.trainer import enrol, read_faces

        if report:
            from calibration.report.training import write_training_report
    from edge.recognition.bundle.contents import save_bundle

    inputs = gather_inputs(settings, len(album.files))
    found = read_faces(
        album, inputs, None if no_cache else cache_folders.open_cache(photos), portraits=portraits
    )
    bundle = enrol(found, inputs)
    save_bundle(bundle, output)
    forecast = make_forecast(found, bundle, inputs)
    for warning in forecast.warnings[:_WARNINGS_SHOWN]:
        console.say(f"Warning: {warning}")
    if more := len(forecast.warnings[_WARNINGS_SHOWN:]):
        console.say(f"And {counted(more, 'more warning')}, which --report FILE lists.")
    people = counted(len(bundle.manifest.people), "person")
    print_lines([f"Wrote {output}: {people}, liveness {liveness}.", *forecast.advice])
    if report:
        write_training_report(report, found, bundle, inputs, forecast)
        console.say(f"The report is in {report}.")


def starter(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="BUNDLE", help="To write.")],
    models: options.Models = None,
    liveness: options.LivenessMode = Settings.liveness,
    stranger_rate: options.StrangerRate = "1/10000",
) -> None:
    """Make a bundle of no one, for a door whose people are all added at the door."""
    with needing("starter"):
        from calibration.destination import check_bundle_destination
        from calibration.inputs import gather_inputs
        from calibration.trainer import fit_bundle
    from edge.recognition.bundle.contents import save_bundle

    check_bundle_destination(output)
    inputs = gather_inputs(Settings(models, liveness, parse_rate(stranger_rate)), residents=0)
    save_bundle(fit_bundle({}, inputs), output)
    print_lines([f"Wrote {output}: no one yet, liveness {liveness}."])


def evaluate(
    photos: options.Photos,
    models: options.Models = None,
    household: options.Household = None,
    photos_each: options.PhotosEach = None,
    draws: Annotated[int, typer.Option(metavar="N", min=1, help="Households to draw.")] = 30,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Of the first draw.")] = 0,
    skip_background: options.SkipBackground = False,
    liveness: options.LivenessMode = Liveness.OFF,
    stranger_rate: options.StrangerRate = "1/10000",
    strangers: options.Strangers = None,
    verifier: options.Verifier = Settings.verifier,
    preprocessing: options.Preprocessing = None,
    front_end: options.FrontEndName = Settings.front_end,
    grid: options.Grid = Settings.grid,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False,
    report: options.Report = None,
) -> None:
    """Measure how often residents are refused and strangers let in, on a labelled folder."""
    with needing("train"):
        from calibration import console
        from calibration.destination import check_report_destination
        from calibration.evaluation.collection import open_collection
        from calibration.evaluation.run import evaluate_album

        if report:
            from calibration.report.evaluation import write_evaluation_report

    rate = parse_rate(stranger_rate)
    settings = Settings(models, liveness, rate, strangers, verifier, preprocessing, front_end, grid)
    if report:
        check_report_destination(report)
    album = open_collection(photos, skip_background=skip_background)
    summary = evaluate_album(album, settings, household, photos_each, draws, seed)
    print_lines([json.dumps(summary.as_json())] if as_json else summary.lines())
    if report:
        write_evaluation_report(report, photos, summary)
        console.say(f"The report is in {report}.")


def demo(
    picture: Annotated[
        Path, typer.Option(metavar="FILE", help="Where to leave the picture of the visits.")
    ] = Path("demo.png"),
    models: options.Models = None,
) -> None:
    """Train on sample faces, then play residents and strangers to the daemon on mock pins."""
    with needing("demo"):
        from calibration.demo.show import run_demo

        run_demo(picture, models)
