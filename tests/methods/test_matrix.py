import numpy as np
import pytest
import pywt
from scipy.linalg import subspace_angles
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from calibration.methods.matrix import MatrixLDA, MatrixPCA
from calibration.methods.wavelet import HaarLowBand
from tests.trainer.test_subpattern import paper_scatter

EXACT = 1e-12


def paper_vectors(images, labels, count):
    between, within = paper_scatter(images, labels)
    values, vectors = np.linalg.eig(np.linalg.inv(within) @ between)
    return vectors[:, np.argsort(-values)[:count]].real


def two_sided(images, labels, left, right):
    rows, columns = images, images.swapaxes(1, 2)
    return paper_vectors(columns, labels, left).T @ images @ paper_vectors(rows, labels, right)


def assert_same_but_for_sign(ours, theirs):
    np.testing.assert_allclose(abs(ours), abs(theirs).reshape(ours.shape), atol=2e-3)


def test_the_first_vector_has_the_best_fisher_ratio_of_all_angles(faces, labels):
    narrow = faces[..., :2]
    between, within = paper_scatter(narrow, labels)
    angles = np.linspace(0, np.pi, 20_000)
    tried = np.array([np.cos(angles), np.sin(angles)])
    ratios = (tried * (between @ tried)).sum(0) / (tried * (within @ tried)).sum(0)
    ours = MatrixLDA((1, 1), None, 1, shrinkage=EXACT).fit(narrow, labels).projection_.right
    np.testing.assert_allclose(abs(ours.ravel() @ tried[:, ratios.argmax()]), 1, atol=1e-6)


def test_a_grid_of_one_block_is_two_directional_lda(faces, labels):
    ours = MatrixLDA((1, 1), 3, 2, shrinkage=EXACT).fit_transform(faces, labels)
    assert_same_but_for_sign(ours, two_sided(faces, labels, 3, 2))


def test_each_block_is_two_directional_lda_of_that_block_alone(faces, labels):
    ours = MatrixLDA((2, 2), 3, 2, shrinkage=EXACT).fit_transform(faces, labels)
    assert_same_but_for_sign(ours[:, 12:18], two_sided(faces[:, 6:, :4], labels, 3, 2))


def test_pooled_blocks_are_one_training_set(faces, labels):
    halves = np.concatenate([faces[:, :6], faces[:, 6:]])
    vectors = paper_vectors(halves, np.tile(labels, 2), 2)
    ours = MatrixLDA((2, 1), None, 2, pooled=True, shrinkage=EXACT).fit_transform(faces, labels)
    assert_same_but_for_sign(ours, faces @ vectors)


def test_the_column_method_is_the_row_method_on_the_transpose(faces, labels):
    columns = MatrixLDA((1, 1), 3, None).fit_transform(faces, labels).reshape(30, 3, 8)
    rows = MatrixLDA((1, 1), None, 3).fit_transform(faces.swapaxes(1, 2), labels)
    assert_same_but_for_sign(rows, columns.swapaxes(1, 2))


def test_on_pictures_of_one_row_it_is_scikit_learns_lda(faces, labels):
    ours = MatrixLDA((1, 1), None, 3, shrinkage=EXACT).fit(faces[:, :1], labels)
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(faces[:, 0], labels).scalings_
    assert subspace_angles(ours.projection_.right[0, 0], theirs[:, :3]).max() < 1e-5


def test_on_pictures_of_one_row_matrix_pca_is_scikit_learns(faces):
    ours = MatrixPCA((1, 1), None, 3).fit(faces[:, :1]).projection_.right[0, 0]
    assert_same_but_for_sign(ours.T, PCA(3).fit(faces[:, 0]).components_)


def test_orthonormal_vectors_span_the_same_space(faces, labels):
    plain, square = (
        MatrixLDA(left=3, orthonormal=flag).fit(faces, labels).projection_.left[1, 1]
        for flag in (False, True)
    )
    np.testing.assert_allclose(square.T @ square, np.eye(3), atol=1e-6)
    assert subspace_angles(plain, square).max() < 1e-5


def test_a_constant_block_adds_no_distance_and_spoils_no_other(faces, labels):
    before = MatrixLDA(left=2, right=2).fit_transform(faces, labels)
    faces[:, :6, :4] = 255
    after = MatrixLDA(left=2, right=2).fit_transform(faces, labels)
    assert np.ptp(after[:, :4], axis=0).max() == 0
    np.testing.assert_allclose(after[:, 4:], before[:, 4:])


@pytest.mark.parametrize("pooled", [False, True])
def test_a_grid_that_does_not_divide_is_named(faces, labels, pooled):
    with pytest.raises(ValueError, match="5×2 grid does not divide 12×8"):
        MatrixLDA((5, 2), pooled=pooled).fit(faces, labels)


@pytest.mark.parametrize("setting", [{"left": 0}, {"grid": (0, 1)}, {"shrinkage": 0}])
def test_a_setting_out_of_range_is_refused(faces, labels, setting):
    with pytest.raises(ValueError, match="must be"):
        MatrixLDA(**setting).fit(faces, labels)


@pytest.mark.parametrize("levels", [1, 2])
@pytest.mark.parametrize("shape", [(150, 80), (13, 7)])
def test_the_low_band_is_pywavelets(levels, shape):
    ears = np.random.default_rng(0).random((2, *shape))
    expected = pywt.wavedec2(ears, "haar", level=levels)[0]
    np.testing.assert_allclose(HaarLowBand(levels).fit_transform(ears), expected)
