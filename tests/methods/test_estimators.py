import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from calibration.methods.base import TooLittleDataError
from calibration.methods.catalogue import METHODS, OURS


@pytest.fixture(params=METHODS)
def model(request):
    return METHODS[request.param].pipeline()


def test_a_clone_learns_names_and_survives_pickling(model, faces, labels):
    names = np.array(list("edcba"))[labels]
    fitted = pickle.loads(pickle.dumps(clone(model).fit(faces[::2], names[::2])))
    assert fitted.score(faces[1::2], names[1::2]) > 0.9


@pytest.mark.parametrize(
    ("name", "setting", "poor", "good"),
    [
        ("Sp-(2D)²LDA", "model__reduce__grid", (5, 5), (2, 2)),
        ("Haar 1 + 2DLDA", "front_end__levels", 4, 1),
        ("NPE", "model__reduce__components", 1, 8),
        ("MSNG-NPE", "model__reduce__components", 1, 8),
        ("Gabor + IPGNMF", "model__reduce__rank", 1, 5),
        ("DF-LDA", "model__reduce__share", 0, 1),
        (OURS, "model__classifier__reduce__grid", (3, 3), (4, 2)),
    ],
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.FitFailedWarning", "ignore:One or more")
def test_a_grid_search_finds_the_setting_that_works(faces, labels, name, setting, poor, good):
    search = GridSearchCV(METHODS[name].pipeline(), {setting: [poor, good]}, cv=2, refit=False)
    assert search.fit(faces, labels).best_params_ == {setting: good}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("rows", [[0], [0, 1, 2], [0, 4, 9], [0, 0, 4, 4]], ids=str)
def test_a_tiny_training_set_is_recalled_or_refused(model, faces, labels, rows):
    """One sample, one class, one sample of each class, and nothing but copies."""
    try:
        model.fit(faces[rows], labels[rows])
    except TooLittleDataError:
        return
    np.testing.assert_array_equal(model.predict(faces[rows]), labels[rows])


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_blank_pictures_are_refused_or_all_get_one_answer(model):
    blanks = np.full((4, 12, 8), 7.0)
    try:
        model.fit(blanks, [0, 0, 1, 1])
    except TooLittleDataError:
        return
    assert len(set(model.predict(blanks))) == 1


def test_nan_is_named(model, faces, labels):
    faces[3, 2, 1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        model.fit(faces, labels)


def test_a_query_needs_a_fit_on_pictures_of_its_size(model, faces, labels):
    with pytest.raises(NotFittedError):
        model.predict(faces)
    with pytest.raises(ValueError, match=r"\(12, 8\), not \(8, 12\)"):
        model.fit(faces[2:6], labels[2:6]).predict(faces.swapaxes(1, 2))
