"""The papers' baselines: scikit-learn's own, sized to the training set."""

import warnings

import numpy as np
from sklearn.decomposition import FastICA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline

from calibration.methods.base import PrincipalComponents, Step, TooLittleDataError, flatten
from calibration.subpattern import Labels, class_means
from edge.recognition.arrays import Floats, unit_length


class Fisherfaces(Step):
    """PCA, then LDA. PCA keeps `components`, and at most samples - classes, as published."""

    _needs_labels = True

    def __init__(self, components: int | None = None) -> None:
        self.components = components

    def _learn(self, samples: Floats, labels: Labels) -> None:
        if abs(samples - class_means(samples, labels)).max() <= 1e-6 * abs(samples).max():
            raise TooLittleDataError("it needs two different samples of some class")
        if not np.ptp(class_means(samples, labels), axis=0).any():
            raise TooLittleDataError("it needs classes whose means differ")
        repeats = len(labels) - int(labels.max()) - 1
        self.principal_ = PrincipalComponents(min(repeats, self.components or repeats)).fit(samples)
        lda = LinearDiscriminantAnalysis().fit(self.principal_.transform(samples), labels)
        # Unit length, as in OpenCV. scikit-learn's scaling magnifies the overfitted directions.
        self.vectors_ = unit_length(lda.scalings_.T).T

    def _apply(self, samples: Floats) -> Floats:
        features: Floats = self.principal_.transform(samples) @ self.vectors_
        return features


class IndependentComponents(Step):
    """PCA to at most `dimensions`, then FastICA."""

    def __init__(self, dimensions: int | None = 40, random_state: int = 0) -> None:
        self.dimensions = dimensions
        self.random_state = random_state

    def _learn(self, samples: Floats, labels: Labels) -> None:
        unmix = FastICA(random_state=self.random_state)
        self.steps_ = make_pipeline(PrincipalComponents(self.dimensions), unmix)
        # It only turns the whitened components, so distances are right however far it gets.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.steps_.fit(samples)

    def _apply(self, samples: Floats) -> Floats:
        sources: Floats = self.steps_.transform(samples)
        return sources


class Flat(Step):
    """Each sample as one row."""

    def _apply(self, samples: Floats) -> Floats:
        return flatten(samples)
