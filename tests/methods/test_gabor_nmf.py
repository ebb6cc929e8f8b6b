import cv2
import numpy as np
import pytest
from sklearn.decomposition import NMF, PCA

from calibration.methods.base import PrincipalComponents
from calibration.methods.classic import IndependentComponents
from calibration.methods.gabor_map import GaborMap
from calibration.methods.nmf import IPGNMF, PGNMF, MultiplicativeNMF
from calibration.methods.rbf import RBFNetwork
from edge.recognition.features.front_ends import gabor_responses


def test_the_responses_are_those_of_plain_two_dimensional_filters():
    picture = np.random.default_rng(0).normal(size=(64, 64)).astype(np.float32)
    down, across = np.mgrid[:64, :64] - np.array([30.5, 36.5])[:, None, None]
    envelope = np.exp(-(down**2 + across**2) / (2 * (0.5 * 8) ** 2))
    kernel = envelope / envelope.sum() * np.exp(2j * np.pi * (down + across) / 2**0.5 / 8)
    ours = gabor_responses(picture, (8,), 4, 0.5)[1, 18, 15]
    assert ours == pytest.approx((kernel * picture).sum(), abs=1e-6)


def test_stripes_excite_their_own_frequency_and_orientation():
    stripes = np.tile(np.sin(2 * np.pi * 16 * np.arange(128) / 128), (128, 1))
    energy = GaborMap().fit_transform(np.array([stripes, cv2.transpose(stripes)])).sum(axis=(1, 2))
    assert energy.shape == (2, 48)
    assert (energy.argmax(axis=1) // 2).tolist() == [3 * 4, 3 * 4 + 2]


def test_both_step_tests_reach_the_same_factors(faces):
    slow, quick = (kind(5).fit(faces / 255) for kind in (PGNMF, IPGNMF))
    np.testing.assert_allclose(slow.parts_, quick.parts_, atol=1e-8)


@pytest.mark.parametrize("model", [MultiplicativeNMF(5, rounds=600), IPGNMF(5, rounds=150)])
def test_the_objective_falls_as_low_as_scikit_learns_coordinate_descent(faces, model):
    rows = faces.reshape(30, -1) / 255
    theirs = NMF(5, max_iter=5000, random_state=0).fit(rows).reconstruction_err_
    ours = model.fit(rows)
    codes = ours.transform(rows)
    assert min(codes.min(), ours.parts_.min()) >= 0
    assert np.linalg.norm(rows - codes @ ours.parts_.T) <= ours.error_ + 1e-9 <= 1.01 * theirs


def test_negative_values_cannot_be_factored(faces):
    with pytest.raises(ValueError, match="negative"):
        IPGNMF().fit(-faces)


def test_principal_components_are_scikit_learns(faces):
    rows = faces.reshape(30, -1)
    ours, theirs = PrincipalComponents(6).fit(rows[:20]), PCA(6).fit(rows[:20])
    np.testing.assert_allclose(abs(ours.transform(rows)), abs(theirs.transform(rows)), atol=1e-6)


def test_independent_components_unmix_two_sources():
    random = np.random.default_rng(0)
    sources = random.uniform(-1, 1, (300, 2))
    found = IndependentComponents().fit_transform(sources @ random.normal(size=(2, 6)))
    assert abs(np.corrcoef(found.T, sources.T)[:2, 2:]).max(axis=1).min() > 0.99


def test_the_network_learns_what_no_line_can():
    corners, names = [(0, 0), (1, 1), (0, 1), (1, 0)], ["same", "same", "odd", "odd"]
    network = RBFNetwork(width=0.5).fit(corners, names)
    assert network.predict([(0.9, 0.8), (0.1, 0.8)]).tolist() == ["same", "odd"]
