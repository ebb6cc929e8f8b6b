"""The trainer's commands. They join `facelatch` by entry point, and load their work lazily."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from edge.errors import FacelatchError
from edge.text import printable
from edge.visit.policy import Liveness


class Verifier(StrEnum):
    DLIB = "dlib"
    NONE = "none"


def train(
    photos: Annotated[
        Path, typer.Argument(metavar="PHOTOS", help="Holds one folder per person, by name.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="BUNDLE", help="To write.")],
    models: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Take the networks from here; download none.")
    ] = None,
    liveness: Annotated[
        Liveness, typer.Option(help="How the door tells a face from a photo of one.")
    ] = Liveness.PASSIVE,
    verifier: Annotated[
        Verifier, typer.Option(help="The face network that gives the second score.")
    ] = Verifier.DLIB,
) -> None:
    """Turn folders of photos or short clips into a bundle for the door."""
    with _needing("train"):
        from calibration.networks.sources import DETECTOR, LIVENESS, VERIFIER, ModelStore
        from calibration.photos.album import open_album
        from calibration.trainer import check_destination, train_bundle
    from edge.bundle.contents import Networks, save_bundle

    album = open_album(photos)
    check_destination(output)
    store = ModelStore(models)
    networks = Networks(
        store.onnx(DETECTOR),
        store.onnx(VERIFIER) if verifier is Verifier.DLIB else None,
        # Packed when at hand, so that door.toml can still switch liveness on.
        store.onnx(LIVENESS) if liveness is Liveness.PASSIVE or store.has(LIVENESS) else None,
    )
    bundle = train_bundle(album, networks, liveness, demo=False)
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
