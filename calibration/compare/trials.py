"""Fitting, testing and timing a method on splits of one set of pictures."""

import time
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from threadpoolctl import ThreadpoolController

from calibration.compare.pictures import Pictures
from calibration.compare.splits import Split
from calibration.methods.base import Step
from calibration.methods.catalogue import Method
from edge.recognition.arrays import Floats


@dataclass(frozen=True)
class Outcome:
    """One entry for each split. Times are seconds of one core, with the front end's included."""

    accuracies: Floats
    features: Floats
    fit_seconds: Floats
    query_seconds: Floats
    """For one picture, in a batch of all the split's."""


class Trials:
    def __init__(self, pictures: Pictures) -> None:
        self.pictures = pictures
        self._mapped: tuple[str, Floats, float] | None = None
        self._threads = ThreadpoolController()

    def run(self, method: Method, splits: Sequence[Split]) -> Outcome:
        # Pictures are decoded from whole numbers, so there is no NaN to look for.
        with (
            self._threads.limit(limits=1),
            config_context(assume_finite=True),
            warnings.catch_warnings(),
        ):
            # Many people with few pictures each look to scikit-learn like a regression.
            warnings.filterwarnings("ignore", "The number of unique classes")
            samples, cost = self._through(method.front_end)
            return Outcome(*np.array([self._one(method, s, samples, cost) for s in splits]).T)

    def _one(self, method: Method, split: Split, samples: Floats, cost: float) -> list[float]:
        people, model = self.pictures.people, method.classifier()
        known = samples[split.train]
        unknown = samples[split.test, :1] if method.copies else samples[split.test]
        start = time.process_time()
        model.fit(known, people[split.train])
        fitted = time.process_time()
        guesses = model.predict(unknown)
        query = (time.process_time() - fitted) / len(unknown)
        steps = model.classifier_ if method.copies else model
        return [
            np.mean(guesses == people[split.test]),
            steps[-1].n_features_in_,
            fitted - start + cost * len(known),
            query + cost / (samples.shape[1] if method.copies else 1),  # a query needs no copies
        ]

    def _through(self, front_end: Step | None) -> tuple[Floats, float]:
        """Every picture's map, and the time for one. Only the last front end's are kept."""
        grey = self.pictures.grey
        if front_end is None:
            return grey, 0
        if self._mapped is None or self._mapped[0] != repr(front_end):
            start = time.process_time()
            maps = clone(front_end).fit_transform(grey)
            self._mapped = repr(front_end), maps, (time.process_time() - start) / len(grey)
        return self._mapped[1:]
