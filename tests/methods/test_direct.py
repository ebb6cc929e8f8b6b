import itertools

import numpy as np
from scipy.linalg import subspace_angles
from scipy.spatial.distance import pdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from calibration.methods.classic import Fisherfaces
from calibration.methods.direct import DirectLDA, FractionalLDA
from tests.trainer.test_subpattern import paper_scatter


def test_direct_lda_whitens_the_regularised_within_class_scatter(faces, labels):
    between, within = paper_scatter(faces.reshape(30, 1, -1), labels)
    vectors = DirectLDA(eta=0.01).fit(faces, labels).vectors_
    regularised = vectors.T @ (within + 0.01 * between) @ vectors
    np.testing.assert_allclose(regularised, np.eye(4), atol=1e-9)
    assert (np.diff(np.diag(vectors.T @ between @ vectors)) < 0).all()


def test_with_more_classes_than_features_it_is_scikit_learns_lda(faces, labels):
    rows = faces[:, 0, :3]
    theirs = pdist(LinearDiscriminantAnalysis().fit_transform(rows, labels))
    ours = pdist(DirectLDA(eta=1e-12).fit_transform(rows, labels))
    np.testing.assert_allclose(ours / ours.sum(), theirs / theirs.sum(), rtol=1e-6)


def test_without_weights_the_fractional_step_changes_nothing(faces, labels):
    plain = DirectLDA(0.5).fit(faces, labels).vectors_
    fractional = FractionalLDA(0.5, power=0).fit(faces, labels).vectors_
    assert subspace_angles(plain, fractional).max() < 1e-6


def test_the_weighted_scatter_is_the_sum_over_pairs():
    means, counts = np.random.default_rng(0).normal(size=(4, 3)), np.array([2, 3, 4, 5])
    gaps = {(i, j): means[i] - means[j] for i, j in itertools.combinations(range(4), 2)}
    expected = sum(
        counts[i] * counts[j] * np.outer(gap, gap) / (gap @ gap) ** 2
        for (i, j), gap in gaps.items()
    )
    factor = FractionalLDA(power=4)._between_factor(means, counts)
    ours = factor.T @ factor
    np.testing.assert_allclose(ours / ours.trace(), expected / expected.trace())


def test_the_fractional_step_parts_the_classes_that_lda_lays_on_each_other():
    centres = np.array([(0, 1), (0, -1), (20, 0), (-20, 0)])
    labels = np.repeat(np.arange(4), 50)
    rows = centres[labels] + np.random.default_rng(0).normal(0, 0.1, (200, 2))

    def least_gap(model):
        line = model.fit_transform(rows, labels).reshape(4, 50)
        return pdist(line.mean(axis=1, keepdims=True)).min() / line.std(axis=1).mean()

    assert least_gap(DirectLDA(0.5, eta=1e-9)) < 3
    assert least_gap(FractionalLDA(0.5, eta=1e-9)) > 10


def test_fisherfaces_are_the_unit_solutions_of_the_fisher_criterion(faces, labels):
    between, within = paper_scatter(faces[:, :1, :3], labels)
    _, vectors = np.linalg.eig(np.linalg.inv(within) @ between)
    ours = Fisherfaces().fit_transform(faces[:, 0, :3], labels)
    np.testing.assert_allclose(pdist(ours), pdist(faces[:, 0, :3] @ np.real_if_close(vectors)))
