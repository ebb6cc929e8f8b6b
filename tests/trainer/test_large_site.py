import numpy as np
import pytest

from calibration import household
from calibration.forecast import lookalikes, make_forecast, residents
from calibration.photos.album import Album
from calibration.trainer import enrol, read_faces
from edge.system.errors import FacelatchError


@pytest.fixture(scope="module")
def found(inputs, orl):
    people = {str(number): photos[: 1 + number % 4] for number, photos in enumerate(orl)}
    return read_faces(Album(people | {"double": orl[3][5:]}), inputs)


def test_only_a_large_site_goes_on_without_a_few_people(inputs, orl, capsys):
    def site(people, faceless):
        files = {f"p{n}": orl[0][:1] if n >= faceless else [] for n in range(people)}
        return read_faces(Album(files), inputs)

    for people, faceless in ((10, 1), (50, 11)):
        with pytest.raises(FacelatchError, match="no usable photo of p0"):
            site(people, faceless)
    found = site(50, 10)
    bundle = enrol(found, inputs)
    assert bundle.manifest.people == tuple(f"p{n}" for n in range(10, 50))
    assert "Not enrolled: p9 " in capsys.readouterr().err
    assert "10 people (p0, p1" in make_forecast(found, bundle, inputs).advice[0]


def test_a_forecast_made_in_parts_is_that_of_the_whole(inputs, found, monkeypatch):
    bundle = enrol(found, inputs)
    whole = make_forecast(found, bundle, inputs)
    monkeypatch.setattr(residents, "_FACES_AT_ONCE", 5)
    monkeypatch.setattr(lookalikes, "_PEOPLE_AT_ONCE", 2)
    parts = make_forecast(found, bundle, inputs)
    assert parts.warnings == whole.warnings != []
    for one, other in zip(parts.residents, whole.residents, strict=True):
        assert one.held_out == pytest.approx(other.held_out, abs=1e-3)


def test_projections_fitted_in_groups_score_like_those_fitted_at_once(inputs, found, monkeypatch):
    def scores():
        matcher = enrol(found, inputs).matcher
        return np.array([matcher.scores(matcher.encoder(f.samples)) for f in found.figures["3"]])

    whole = scores()
    monkeypatch.setattr(household, "_FACES_AT_ONCE", 12)
    assert scores() == pytest.approx(whole, abs=0.1)
