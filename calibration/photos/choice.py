"""Which face in each of a person's files is theirs. A wrong one would let its owner in."""

from pathlib import Path

import numpy as np

from calibration.photos.agreement import Levels
from calibration.photos.figures import Figure, Scene
from edge.arrays import Floats, unit_length
from edge.visit.verdict import Reason

UNCLEAR = "several faces, and the person's other photos do not show which is theirs"
SOMEONE_ELSE = "it does not look like the person's other photos"
_PROBLEMS = {
    Reason.NO_FACE: "no face found",
    Reason.TOO_FAR: "the face is too small",
    Reason.TURNED_AWAY: "the face is turned away",
    Reason.TOO_DARK: "the face is too dark",
    Reason.BLURRED: "the face is too blurred",
}
_BYSTANDER = 0.4  # of the subject's prominence


def choose_faces(scenes: dict[Path, Scene], levels: Levels) -> dict[Path, Figure | str]:
    """For each file, the person's figure or the reason for leaving the file out."""
    usable = {path: scene for path, scene in scenes.items() if scene.figures}
    alone = {path: scene.figures[0] for path, scene in usable.items() if _is_alone(scene)}
    anchors = (
        _without_outsiders(alone, levels)
        or _recurring(usable, levels)
        or _without_outsiders(_subjects(usable), levels)
    )
    likeness = _mean(list(anchors.values())) if anchors else None

    def choose(path: Path, scene: Scene) -> Figure | str:
        if not scene.figures:
            return _PROBLEMS[scene.problem]
        if path in anchors:
            return anchors[path]
        if path in alone:
            return SOMEONE_ELSE
        return (likeness is not None and _agreeing(scene, likeness, levels)) or UNCLEAR

    return {path: choose(path, scene) for path, scene in scenes.items()}


def _is_alone(scene: Scene) -> bool:
    return len(scene.figures) == 1 and not scene.rival_prominence


def _subjects(scenes: dict[Path, Scene]) -> dict[Path, Figure]:
    """Faces beside which all others are far off, cut off by the edge, or there for a moment."""
    subjects = {}
    for path, scene in scenes.items():
        first, *others = scene.figures
        rival = max([scene.rival_prominence, *(other.prominence for other in others)])
        if rival < _BYSTANDER * first.prominence:
            subjects[path] = first
    return subjects


def _without_outsiders(figures: dict[Path, Figure], levels: Levels) -> dict[Path, Figure]:
    """Where most of the faces agree, drop those that plainly differ from them."""
    if len(figures) < 3:
        return figures
    signatures = np.array([figure.signature for figure in figures.values()])
    agree = signatures @ signatures.T >= levels.same
    core = agree[agree.sum(axis=1).argmax()]
    if 2 * core.sum() <= len(core):
        return figures
    likeness = unit_length(signatures[core].mean(axis=0))
    return {path: f for path, f in figures.items() if f.signature @ likeness >= levels.different}


def _recurring(scenes: dict[Path, Scene], levels: Levels) -> dict[Path, Figure]:
    """With only group photos to go by: the one face that is in more of them than any other."""
    # The person is in every file, so a few files hold every candidate.
    candidates = [figure for scene in list(scenes.values())[:5] for figure in scene.figures]
    trails = [
        {
            path: match
            for path, scene in scenes.items()
            if (match := _agreeing(scene, candidate.signature, levels))
        }
        for candidate in candidates
    ]
    best = max(trails, key=len, default={})
    rivals = [trail for trail in trails if set(trail.values()).isdisjoint(best.values())]
    return best if len(best) > max([1, len(scenes) // 2, *map(len, rivals)]) else {}


def _agreeing(scene: Scene, likeness: Floats, levels: Levels) -> Figure | None:
    best, *others = sorted(scene.figures, key=lambda figure: -(figure.signature @ likeness))
    runner_up = float(others[0].signature @ likeness) if others else -1
    return best if best.signature @ likeness >= max(levels.same, runner_up + levels.lead) else None


def _mean(figures: list[Figure]) -> Floats:
    return unit_length(np.mean([figure.signature for figure in figures], axis=0))
