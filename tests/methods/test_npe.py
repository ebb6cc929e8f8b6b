import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import orthogonal_mp
from sklearn.manifold import locally_linear_embedding
from sklearn.manifold._locally_linear import barycenter_weights
from sklearn.neighbors import kneighbors_graph

from calibration.methods.graphs import (
    multiscale_graphs,
    nearest_graph,
    recurring_graph,
    sparse_codes,
)
from calibration.methods.npe import NPE
from edge.recognition.arrays import unit_length


def test_the_weights_are_lles_on_the_symmetric_graph(faces):
    rows = faces.reshape(30, -1)
    near = kneighbors_graph(rows, 3).toarray() > 0
    assert (near != near.T).any()
    for row, weights, joined in zip(rows, nearest_graph(rows, 3), near | near.T, strict=True):
        expected = barycenter_weights(row[None], rows, np.flatnonzero(joined)[None])
        np.testing.assert_allclose(weights[joined], expected[0])
        assert not weights[~joined].any()


def test_with_every_component_npe_has_lles_reconstruction_error():
    rows = np.random.default_rng(0).normal(size=(12, 30))
    npe = NPE(11, None, 3).fit(rows)
    embedded = unit_length(npe.transform(rows).T).T
    _, expected = locally_linear_embedding(rows, n_neighbors=11, n_components=3)
    assert np.sum((embedded - npe.weights_ @ embedded) ** 2) == pytest.approx(expected)


def test_the_codes_are_scikit_learns_matching_pursuit_over_the_others(faces):
    atoms = unit_length(faces.reshape(30, -1))
    for number, code in enumerate(sparse_codes(faces.reshape(30, -1), [4, 6])[0].toarray()):
        expected = orthogonal_mp(np.delete(atoms, number, 0).T, atoms[number], n_nonzero_coefs=4)
        np.testing.assert_allclose(code, np.insert(expected, number, 0), atol=1e-5)


def test_a_copy_is_coded_by_its_twin_alone(faces):
    faces[1] = faces[0]
    assert np.flatnonzero(sparse_codes(faces.reshape(30, -1), [4, 6])[0].toarray()[0]).tolist() == [
        1
    ]


def test_neighbours_are_those_that_recur_more_than_is_usual():
    codes = np.zeros((9, 4, 4))
    codes[:, 0, 1], codes[:7, 0, 2], codes[:2, 0, 3] = 1, -3, 50
    codes[:, 1, 0] = codes[:, 1, 2] = 1
    weights = recurring_graph([csr_array(one) for one in codes])
    np.testing.assert_allclose(weights[:3], [[0, 0.3, 0.7, 0], [0.5, 0, 0.5, 0], [0, 0, 1, 0]])


def test_the_heaviest_neighbour_is_the_same_person(faces, labels):
    np.testing.assert_array_equal(labels[multiscale_graphs(faces, [3])[0].argmax(axis=1)], labels)


@pytest.mark.parametrize("ridges", [(0, 100), (100, 0)])
def test_labels_choose_the_ridge_that_keeps_people_apart(labels, ridges):
    """Without a ridge, whitening blows the noise up to the size of the signal."""
    random = np.random.default_rng(0)
    rows = random.normal(size=(5, 60))[labels] + random.normal(0, 0.1, (30, 60))
    chosen, damped = (NPE(20, None, 29, some, True).fit(rows, labels) for some in (ridges, (100,)))
    np.testing.assert_allclose(chosen.vectors_, damped.vectors_)
