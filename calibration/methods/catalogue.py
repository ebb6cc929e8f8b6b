"""Each method by its published name, from pictures to labels.

A setting is the paper's, or else the one that `benchmarks.methods_settings` chose.
"""

from dataclasses import dataclass, replace
from typing import Self

from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

from calibration.background.statistics import GRID, SHRINKAGE
from calibration.methods.base import PrincipalComponents, Step
from calibration.methods.classic import Fisherfaces, Flat, IndependentComponents
from calibration.methods.copies import MovedCopies, TrainedOnCopies
from calibration.methods.direct import DirectLDA, FractionalLDA
from calibration.methods.door_map import DoorMap
from calibration.methods.gabor_map import GaborMap
from calibration.methods.matrix import MatrixLDA, MatrixPCA
from calibration.methods.nmf import IPGNMF, PGNMF, MultiplicativeNMF
from calibration.methods.npe import NPE, MultiscaleNPE
from calibration.methods.rbf import RBFNetwork
from calibration.methods.wavelet import HaarLowBand

FLOOR = "Pixels"
OURS = "Door's Gabor + Sp-(2D)²LDA"


@dataclass(frozen=True)
class Method:
    model: Pipeline
    """Its steps are `reduce`, perhaps others, and `classify`."""
    front_end: Step | None = None
    """It learns nothing, so that its output can serve every split."""
    copies: bool = False
    """Whether the front end is a `MovedCopies`."""

    def classifier(self) -> BaseEstimator:
        """Unfitted, for the front end's output."""
        return TrainedOnCopies(self.model) if self.copies else clone(self.model)

    def pipeline(self) -> Pipeline:
        """Unfitted, for pictures."""
        front_end = clone(self.front_end) if self.front_end else "passthrough"
        return Pipeline([("front_end", front_end), ("model", clone(self.classifier()))])

    def using(self, **settings: object) -> Self:
        """With other settings for the `reduce` step."""
        model = clone(self.model)
        model["reduce"].set_params(**settings)
        return replace(self, model=model)


def _nearest(reduce: Step, front_end: Step | None = None) -> Method:
    classify = KNeighborsClassifier(1, algorithm="brute")
    return Method(Pipeline([("reduce", reduce), ("classify", classify)]), front_end)


def _gabor(reduce: Step) -> Method:
    return Method(Pipeline([("reduce", reduce), ("classify", RBFNetwork())]), GaborMap())


def _ours() -> Method:
    steps = [
        ("reduce", MatrixLDA(GRID, 16, 32, shrinkage=SHRINKAGE)),
        ("centre", StandardScaler(with_std=False)),
        ("level", Normalizer()),
        ("classify", RidgeClassifier(1)),
    ]
    return Method(Pipeline(steps), MovedCopies(DoorMap()), copies=True)


METHODS = {
    FLOOR: _nearest(Flat()),
    "2DLDA": _nearest(MatrixLDA((1, 1), left=None)),
    "E2DLDA": _nearest(MatrixLDA((1, 1), right=None)),
    "(2D)²LDA": _nearest(MatrixLDA((1, 1))),
    "M2DLDA": _nearest(MatrixLDA(left=None, pooled=True)),
    "M(2D)²LDA": _nearest(MatrixLDA(pooled=True)),
    "Sp-(2D)²PCA": _nearest(MatrixPCA()),
    "Sp-(2D)²LDA": _nearest(MatrixLDA()),
    "Haar 1 + 2DLDA": _nearest(MatrixLDA((1, 1), left=None), HaarLowBand(1)),
    "Haar 2 + 2DLDA": _nearest(MatrixLDA((1, 1), left=None), HaarLowBand(2)),
    "NPE": _nearest(NPE()),
    "MSNG-NPE": _nearest(MultiscaleNPE()),
    "Gabor": _gabor(Flat()),
    "Gabor + PCA": _gabor(PrincipalComponents(40)),
    "Gabor + ICA": _gabor(IndependentComponents()),
    "Gabor + 2DPCA": _gabor(MatrixPCA((1, 1), left=None, right=32)),
    "Gabor + NMF": _gabor(MultiplicativeNMF()),
    "Gabor + PGNMF": _gabor(PGNMF()),
    "Gabor + IPGNMF": _gabor(IPGNMF()),
    "Fisherfaces": _nearest(Fisherfaces()),
    "Direct LDA": _nearest(DirectLDA()),
    "DF-LDA": _nearest(FractionalLDA()),
    OURS: _ours(),
}

IPGNMF_ON_COPIES = replace(
    METHODS["Gabor + IPGNMF"].using(rank=80),
    front_end=MovedCopies(GaborMap(), mirror=True),
    copies=True,
)
"""Not the paper's: its one photo, mirrored and moved into eighteen."""


def pick(*names: str) -> dict[str, Method]:
    return {name: METHODS[name] for name in names}
