"""What the watcher remembers when a face is added or another bundle is loaded."""

import itertools

import pytest

from calibration.demo.film import porch
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.camera.frame import Frame
from edge.recognition.visit.attempts import AttemptLimiter
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.watcher import Watcher
from edge.system.settings.faces import FacePolicy


class Door:
    def __init__(self, bundle):
        self._bundle = load_bundle(bundle)
        self._clock = (count / 10 for count in itertools.count())
        self.watcher = Watcher(Judge(self._bundle, FacePolicy()))

    def show(self, photo, seconds):
        frames = [Frame(porch(photo), next(self._clock)) for _ in range(round(10 * seconds))]
        return [v.person for frame in frames for v in self.watcher.see(frame) if v.person]

    def reload(self):
        self.watcher.adopt(Judge(self._bundle, FacePolicy()), next(self._clock))


@pytest.fixture
def door(orl_household):
    return Door(orl_household.bundle)


def test_someone_who_never_left_earns_one_pulse_and_another_on_returning(door, orl):
    assert door.show(orl[0][9], 1) == ["first"]
    door.reload()
    assert door.show(orl[0][9], 4) == []
    door.show(None, 4)
    door.reload()
    assert door.show(orl[0][9], 1) == ["first"]


def test_a_strangers_tries_still_count(door, orl, monkeypatch):
    counts, tries_of = [], AttemptLimiter.tries_of

    def counting(*arguments, **options):
        tries = tries_of(*arguments, **options)
        counts.append(tries.count)
        return tries

    monkeypatch.setattr(AttemptLimiter, "tries_of", counting)
    door.show(orl[5][0], 3)
    before = counts[-1]
    door.reload()
    door.show(orl[5][0], 0.5)
    assert counts[-1] >= before > 1
