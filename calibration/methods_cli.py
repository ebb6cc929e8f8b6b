"""`compare` and `reproduce`. Free of numpy, so that help is quick."""

import json
from pathlib import Path
from typing import Annotated

import typer

from calibration import options
from calibration.commandline import needing, print_lines
from calibration.papers.names import Paper
from edge.interfaces.cli.options import Json

Repeats = Annotated[int, typer.Option(metavar="N", min=1, help="Random splits.")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="Of the first split.")]


def compare(
    photos: options.Photos,
    train_per_person: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="The rest test. Default: about half, at most 5."),
    ] = None,
    repeats: Repeats = 5,
    seed: Seed = 0,
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="Only methods with this in their name. Repeatable."),
    ] = None,
    align: Annotated[bool, typer.Option("--align", help="Find and crop the faces first.")] = False,
    models: options.Models = None,
    as_json: Json = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw it, as .png, .svg or .pdf.")
    ] = None,
) -> None:
    """Try the published methods side by side, on a labelled folder of faces or ears."""
    with needing("train"):
        from calibration import console
        from calibration.compare import contest, table
        from calibration.compare.pictures import load_detector, read_pictures

        if plot:
            from calibration.compare.plot import check_plot_destination, plot_outcomes

            check_plot_destination(plot)
    methods = contest.methods_named(method or [])
    pictures = read_pictures(photos, load_detector(models) if align else None)
    result = contest.hold(pictures, methods, train_per_person, repeats, seed)
    print_lines(map(json.dumps, table.records(result)) if as_json else table.lines(result))
    if plot:
        plot_outcomes(result, plot)
        console.say(f"The plot is in {plot}.")


def reproduce(
    data: Annotated[
        Path, typer.Option(metavar="DIR", help="Holds any of orl, yale, ustb, ar and feret.")
    ],
    paper: Annotated[Paper | None, typer.Argument(help="Default: all five.")] = None,
    repeats: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Random splits: 20, or 50 on AR.")
    ] = None,
    cropped: Annotated[
        bool, typer.Option("--cropped", help="Take Yale, AR and FERET as they are; find no faces.")
    ] = False,
    models: options.Models = None,
    as_json: Json = False,
    plots: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also draw the curves, as DIR/PAPER.png.")
    ] = None,
) -> None:
    """Run each paper's own protocol, and print its published figures beside ours."""
    with needing("train"):
        from calibration import console
        from calibration.papers.databases import set_up_benches
        from calibration.papers.protocols import experiments, folders_for

        if plots:
            from calibration.papers.plot import plot_curves, prepare_folder
    papers = [paper] if paper else list(Paper)
    folders = folders_for(papers, data)
    if plots:
        prepare_folder(plots)
    benches = set_up_benches(folders, repeats, models, cropped=cropped)
    for one in papers:
        found = []
        for curves in experiments(one, benches):
            print_lines(map(json.dumps, curves.records(one)) if as_json else curves.lines(one))
            found.append(curves)
        if plots and found:
            plot_curves(found, plots / f"{one}.png")
            console.say(f"The curves are in {plots / f'{one}.png'}.")
