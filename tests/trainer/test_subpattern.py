import numpy as np
import pytest

from calibration.subpattern import measure_scatter, solve
from edge.recognition.features.projection import cut_blocks


@pytest.fixture
def faces():
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(5), [2, 3, 4, 5, 6])
    return random.normal(size=(5, 8, 6, 1))[labels] + random.normal(size=(20, 8, 6, 1)), labels


def paper_scatter(images, labels):
    means = {label: images[labels == label].mean(axis=0) for label in set(labels)}
    between = [means[label] - images.mean(axis=0) for label in labels]
    within = [image - means[label] for image, label in zip(images, labels, strict=True)]
    return sum(a.T @ a for a in between), sum(a.T @ a for a in within)


def test_each_block_has_the_scatter_of_the_papers_formulas(faces):
    maps, labels = faces
    scatter = measure_scatter(maps, labels, (2, 2))
    lower_left = maps[:, 4:, :3, 0]
    expected = *paper_scatter(lower_left.swapaxes(1, 2), labels), *paper_scatter(lower_left, labels)
    for ours, theirs, freedom in zip(scatter, expected, (16, 15, 16, 15), strict=True):
        np.testing.assert_allclose(ours[1, 0] * freedom, theirs)


def test_no_direction_separates_people_better_than_the_first(faces):
    maps, labels = faces
    between, within = paper_scatter(maps[..., 0], labels)
    first = solve(measure_scatter(maps, labels, (1, 1)), (2, 2), 0).right[0, 0, :, 0]

    def fisher(x):
        return (x @ between @ x) / (x @ within @ x)

    assert fisher(first) > max(map(fisher, np.random.default_rng(1).normal(size=(5000, 6))))


def test_the_feature_is_each_blocks_own_two_sided_product(faces):
    maps, labels = faces
    project = solve(measure_scatter(maps, labels, (2, 2)), (3, 2), 0.1)
    upper_right = project.left[0, 1].T @ maps[7, :4, 3:, 0] @ project.right[0, 1]
    np.testing.assert_allclose(project(maps)[7, 6:12], upper_right.ravel())


def test_constant_pictures_of_one_person_give_finite_matrices():
    project = solve(measure_scatter(np.ones((3, 4, 4, 1)), np.zeros(3, int), (2, 2)), (2, 2), 0.4)
    assert np.isfinite(project.left).all()


def test_a_block_of_many_channels_is_positions_by_channels():
    maps = np.arange(4 * 4 * 3.0).reshape(1, 4, 4, 3)
    np.testing.assert_array_equal(cut_blocks(maps, (2, 2))[0, 1, 0], maps[0, 2:, :2].reshape(4, 3))


def test_a_grid_must_divide_the_map(faces):
    with pytest.raises(ValueError, match="3×2 grid does not divide 8×6"):
        cut_blocks(faces[0], (3, 2))
