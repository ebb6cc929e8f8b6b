"""Which face in each of a person's files is theirs. A wrong one would let its owner in."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from edge.domain.verdict import Reason
from edge.recognition.arrays import Floats, unit_length
from edge.recognition.enrolment.figures import Figure, Scene
from edge.recognition.scoring.levels import Levels

UNCLEAR = "several faces, and the person's other photos do not show which is theirs"
SOMEONE_ELSE = "it does not look like the person's other photos"
TWO_PEOPLE = "the folder seems to show different people, and it is unclear which is meant"
UNLIKE = "it looks little like the person's other photos; check that it shows them"
FOREGROUND = "several faces; the one in the foreground was taken"
_PROBLEMS = {
    Reason.NO_FACE: "no face found",
    Reason.TOO_FAR: "the face is too small",
    Reason.TURNED_AWAY: "the face is turned away",
    Reason.TOO_DARK: "the face is too dark",
    Reason.BLURRED: "the face is too blurred",
    Reason.COVERED: "the nose and mouth are covered; use a photo of the uncovered face",
    Reason.UPTURNED: "the face is upside down or sideways; turn it, or set camera.rotation",
}
_BYSTANDER = 0.4  # of the subject's prominence
_SEED_FILES = 8  # the person is in most files, so a few hold every likely face


@dataclass
class Choice:
    figures: list[Figure] = field(default_factory=list)
    left_out: dict[Path, str] = field(default_factory=dict)
    notes: dict[Path, str] = field(default_factory=dict)
    """About files that were kept."""


class _TwoPeopleError(Exception):
    pass


def choose_faces(scenes: list[Scene], levels: Levels) -> Choice:
    choice = Choice(left_out={s.path: _PROBLEMS[s.problem] for s in scenes if not s.figures})
    usable = [scene for scene in scenes if scene.figures]
    try:
        anchors = _anchors(usable, levels)
    except _TwoPeopleError:
        choice.left_out |= {scene.path: TWO_PEOPLE for scene in usable}
        return choice
    total = _sum(anchors)
    anchored = {figure.path: figure for figure in anchors}
    for scene in usable:
        figure = anchored.get(scene.path)
        if figure is None:
            figure = _agreeing(scene, total, levels) if anchors else None
        elif len(anchors) > 1 and _likeness(figure, total - figure.signature) < levels.doubtful:
            choice.notes[scene.path] = UNLIKE
        elif len(anchors) == 1 and not _is_alone(scene):
            choice.notes[scene.path] = FOREGROUND
        if figure:
            choice.figures.append(figure)
        else:
            choice.left_out[scene.path] = SOMEONE_ELSE if _is_alone(scene) else UNCLEAR
    return choice


def _anchors(scenes: list[Scene], levels: Levels) -> list[Figure]:
    """The faces that are the person beyond fair doubt."""
    alone = [scene.figures[0] for scene in scenes if _is_alone(scene)]
    portraits = alone + [
        scene.figures[0]
        for scene in scenes
        if _has_a_subject(scene) and not _is_alone(scene)
        if not (alone and _agreeing(scene, _sum(alone), levels))  # then that face is taken
    ]
    if not portraits:
        return _recurring(scenes, levels)
    anchors = _one_person(portraits, levels)
    if len(anchors) == 1:  # it may be misfiled, or the companion of someone who is hidden
        own = _trail(scenes, anchors[0], levels)
        if _longest_rival(scenes, own, levels) > max(len(own), 2):
            raise _TwoPeopleError
    return anchors


def _is_alone(scene: Scene) -> bool:
    return len(scene.figures) == 1 and not scene.rival_prominence


def _has_a_subject(scene: Scene) -> bool:
    """All other faces are far off, cut off by the edge, or there for a moment."""
    first, *others = scene.figures
    rival = max([scene.rival_prominence, *(other.prominence for other in others)])
    return rival < _BYSTANDER * first.prominence


def _one_person(portraits: list[Figure], levels: Levels) -> list[Figure]:
    """Drop the few that differ from the many. Poor pictures differ anyway, and prove nothing."""
    if levels.different < 0:  # nothing can show that two faces differ
        return portraits
    core = _largest_agreeing(portraits, levels)
    if len(core) == 1:
        fair = [figure for figure in portraits if not figure.is_poor]
        total = _sum(fair)
        if len(fair) > 1 and any(
            _likeness(figure, total - figure.signature) < levels.stranger for figure in fair
        ):
            raise _TwoPeopleError
        return portraits
    centre = _sum(core)
    fit = {f: _likeness(f, centre - (f in core) * f.signature) for f in portraits}
    # The more firmly the rest agree, the less a photo may differ from them.
    firm = np.median([fit[figure] for figure in core]) >= levels.twin
    floor = levels.different if len(core) == 2 else levels.doubtful if firm else levels.same
    outside = [figure for figure in portraits if fit[figure] < floor]
    rivals = _largest_agreeing([figure for figure in outside if not figure.is_poor], levels)
    if 2 * len(rivals) > len(core):
        raise _TwoPeopleError
    return [figure for figure in portraits if figure not in outside]


def _largest_agreeing(figures: list[Figure], levels: Levels) -> list[Figure]:
    if not figures:
        return []
    signatures = np.array([figure.signature for figure in figures])
    agree = signatures @ signatures.T >= levels.same
    leader = agree.sum(axis=1).argmax()
    return [figure for figure, agrees in zip(figures, agree[leader], strict=True) if agrees]


def _recurring(scenes: list[Scene], levels: Levels) -> list[Figure]:
    """With only group photos to go by: a face in most of them, and twice as often as any other."""
    trails = [_trail(scenes, figure, levels) for figure in _seeds(scenes)]
    best = max(trails, key=len, default=[])
    # A partner is easily missed once, behind sunglasses, so rivals are counted generously.
    rival = _longest_rival(scenes, best, levels._replace(same=max(levels.different, 0.1), lead=0))
    return best if len(best) > max(1, len(scenes) // 2) and len(best) >= 2 * rival else []


def _longest_rival(scenes: list[Scene], own: list[Figure], levels: Levels) -> int:
    others = [figure for figure in _seeds(scenes) if figure not in own]
    return max((len(set(_trail(scenes, f, levels)) - set(own)) for f in others), default=0)


def _seeds(scenes: list[Scene]) -> list[Figure]:
    return [figure for scene in scenes[:_SEED_FILES] for figure in scene.figures]


def _trail(scenes: list[Scene], figure: Figure, levels: Levels) -> list[Figure]:
    return [match for scene in scenes if (match := _agreeing(scene, figure.signature, levels))]


def _agreeing(scene: Scene, signature: Floats, levels: Levels) -> Figure | None:
    best, *others = sorted(scene.figures, key=lambda figure: -_likeness(figure, signature))
    runner_up = _likeness(others[0], signature) if others else -1
    return best if _likeness(best, signature) >= max(levels.same, runner_up + levels.lead) else None


def _sum(figures: Iterable[Figure]) -> Floats:
    return np.asarray(np.sum([figure.signature for figure in figures], axis=0))


def _likeness(figure: Figure, signature: Floats) -> float:
    return float(figure.signature @ unit_length(signature))
