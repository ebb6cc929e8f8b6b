"""python -m benchmarks.speed DATA [PART...] --models DIR [--rival-python PYTHON]. For Linux."""

import importlib
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.speed.setting import Setting

PARTS = ("frames", "latency", "commands", "training")


def benchmark(
    data: Path,
    models: Annotated[Path, typer.Option()],
    parts: Annotated[list[str] | None, typer.Argument(help=", ".join(PARTS))] = None,
    rival_python: Annotated[
        Path | None, typer.Option(help="An interpreter that has face_recognition.")
    ] = None,
) -> None:
    """DATA holds caltech, lfw, orl and clips/visits. Run it on a machine that does nothing else."""
    print("| Measure | Result | Target |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        setting = Setting(data.absolute(), models.absolute(), rival_python, Path(scratch))
        for part in parts or PARTS:
            for row in importlib.import_module(f"benchmarks.speed.{part}").rows(setting):
                target = f"{row.target}, **missed**" if row.met is False else row.target
                print(f"| {row.measure} | {row.result} | {target} |", flush=True)


if __name__ == "__main__":
    typer.run(benchmark)
