"""Warnings of people, and photos, that the door could confuse."""

from pathlib import Path

import numpy as np

from calibration.forecast.residents import Resident
from calibration.inputs import TrainingInputs
from calibration.photos.reading import EnrolmentFaces
from calibration.wording import listed
from edge.recognition.arrays import unit_length

_TOO_NEAR, _RESEMBLES = 1.0, 2.0  # below the threshold
_PEOPLE_AT_ONCE = 256


def find_doubles(found: EnrolmentFaces, inputs: TrainingInputs) -> list[tuple[str, str]]:
    names = list(found.figures)
    means = [np.mean([f.signature for f in figures], axis=0) for figures in found.figures.values()]
    signatures, twin = unit_length(np.array(means)), inputs.agreement().levels.twin
    doubles = []
    for start in range(0, len(names), _PEOPLE_AT_ONCE):
        rest = signatures[start:]
        pairs = start + np.argwhere(rest[:_PEOPLE_AT_ONCE] @ rest.T >= twin)
        doubles += [(names[first], names[second]) for first, second in pairs if first < second]
    return doubles


def warn_of_lookalikes(
    residents: list[Resident], doubles: list[tuple[str, str]], threshold: float
) -> list[str]:
    """Gravest first. A pair that is explained one way is not warned of in another."""
    one_person = set(map(frozenset, doubles))
    misfiled: dict[Path, tuple[str, str]] = {}
    alike: dict[frozenset[str], float] = {}
    for resident in residents:
        for file in np.flatnonzero(resident.on_others >= threshold - _RESEMBLES):
            other, score = resident.nearest_other[file], float(resident.on_others[file])
            own = resident.held_out[file] if resident.held_out.size else np.inf
            pair = frozenset((resident.name, other))
            if own < (min(score, threshold - _RESEMBLES) if pair in one_person else score):
                misfiled[resident.files[file]] = resident.name, other
            elif score >= threshold - _TOO_NEAR:
                alike[pair] = max(score, alike.get(pair, score))
    explained = one_person | set(map(frozenset, misfiled.values()))
    return [
        *(
            f"{path} looks more like {other} than like {owner}'s other photos. If it shows "
            f"{other}, move it."
            for path, (owner, other) in misfiled.items()
        ),
        *(
            f"{first} and {second} look like one person. If they are, merge their folders; if "
            "not, the door may take one for the other, or refuse both."
            for first, second in doubles
        ),
        *(
            f"{listed(sorted(pair))} may be too alike to tell apart: a photo of one scores "
            f"{score:.1f} as the other, and the threshold is {threshold:.1f}. The door may open "
            "for one under the other's name."
            for pair, score in sorted(alike.items(), key=lambda entry: -entry[1])
            if pair not in explained
        ),
    ]
