"""The trainer's commands. They join `facelatch` by entry point, and load their work lazily."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from calibration import options
from calibration.settings import Settings, parse_rate
from edge.errors import FacelatchError
from edge.text import printable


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
) -> None:
    """Turn folders of photos or short clips into a bundle for the door."""
    with _needing("train"):
        from calibration.kit import assemble_kit
        from calibration.photos.album import open_album
        from calibration.trainer import check_destination, train_bundle
    from edge.bundle.contents import save_bundle

    rate = parse_rate(stranger_rate)
    settings = Settings(models, liveness, rate, strangers, verifier, preprocessing, front_end, grid)
    album = open_album(photos)
    check_destination(output)
    bundle = train_bundle(album, assemble_kit(settings, len(album.files)))
    save_bundle(bundle, output)
    count = len(bundle.manifest.people)
    people = "1 person" if count == 1 else f"{count} people"
    print(printable(f"Wrote {output}: {people}, liveness {liveness}."))


def demo(
    picture: Annotated[
        Path, typer.Option(metavar="FILE", help="Where to leave the picture of the visits.")
    ] = Path("demo.png"),
) -> None:
    """Train on sample faces, then play residents and strangers to the daemon on mock pins."""
    with _needing("demo"):
        from calibration.demo.show import run_demo

        run_demo(picture)


@contextmanager
def _needing(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise FacelatchError(
            f"this command needs the `{extra}` extra ({error.name} is missing). "
            f"In a clone of facelatch, run: pip install '.[{extra}]'"
        ) from error
