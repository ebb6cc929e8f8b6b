"""The options of `train` and `evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from edge.recognition.features.kinds import FrontEnd
from edge.system.settings.faces import Liveness

Photos = Annotated[
    Path, typer.Argument(metavar="PHOTOS", help="Holds one folder per person, by name.")
]
Models = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Take the networks from here; download none.")
]
LivenessMode = Annotated[Liveness, typer.Option(help="How to tell a face from a photo of one.")]
StrangerRate = Annotated[
    str, typer.Option(metavar="RATE", help="The highest chance that a stranger's visit opens.")
]
Strangers = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Calibrate on these photos of other people.")
]
Verifier = Annotated[
    str | None,
    typer.Option(metavar="intel|dlib|none|FILE", help="The face network. By default, Intel's."),
]
Preprocessing = Annotated[
    str | None,
    typer.Option(metavar="HOW", help="For FILE: sface, insightface, or such as bgr,127.5,128."),
]
FrontEndName = Annotated[
    FrontEnd | None, typer.Option(help="What Sp-(2D)²LDA works on. Without a network: gabor.")
]
Grid = Annotated[
    str | None, typer.Option(metavar="RxC", help="Without a network, its blocks: 4x2.")
]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also write an HTML page, which shows faces.")
]
NoCache = Annotated[
    bool,
    typer.Option("--no-cache", help="Keep no measured faces for next time, and remove those kept."),
]
Household = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Residents in each draw: 10, or what the folder allows."),
]
PhotosEach = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, help="Files that each enrols: 4, or what the folder allows."),
]
SkipBackground = Annotated[
    bool,
    typer.Option(
        "--skip-background", help="For LFW: leave out the people behind the shipped statistics."
    ),
]
Portraits = Annotated[
    bool,
    typer.Option("--portraits", help="Also put a crop of each face in the bundle, for the door."),
]
