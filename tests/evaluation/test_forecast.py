from dataclasses import replace

import numpy as np
import pytest

from calibration.forecast import make_forecast
from calibration.photos.album import Album
from calibration.photos.reading import EnrolmentFaces
from calibration.trainer import enrol, read_faces
from edge.recognition.detection.quality import Flaws


@pytest.fixture(scope="module")
def faces(orl, inputs):
    album = Album({str(number): photos[:8] for number, photos in enumerate(orl[:3])})
    return list(read_faces(album, inputs).figures.values())


def forecast(inputs, **figures):
    found = EnrolmentFaces(figures, {}, {})
    return make_forecast(found, enrol(found, inputs), inputs)


def test_a_clean_household_gets_no_warning_and_a_few_lines(inputs, faces):
    found = forecast(inputs, ann=faces[0], bob=faces[1], cy=faces[2][:1])
    advice = "\n".join(found.advice)
    assert found.warnings == []
    assert len(found.advice) <= 5
    assert "1,000 strangers a year try it, expect at most one wrong opening in 10 years" in advice
    assert "of 16 are refused" in advice
    assert "4 or more photos of cy;" in advice
    assert "without colour for ann, bob and cy" in advice


def test_a_held_out_score_is_that_of_a_bundle_trained_without_the_file(inputs, faces):
    held_out = forecast(inputs, ann=faces[0][:4], bob=faces[1]).residents[0].held_out[0]
    matcher = enrol(EnrolmentFaces({"ann": faces[0][1:4], "bob": faces[1]}, {}, {}), inputs).matcher
    retrained = matcher.scores(matcher.encoder(faces[0][0].samples))[0, 0]
    assert held_out == pytest.approx(retrained, abs=0.2)


def test_a_photo_in_the_wrong_folder_is_named(inputs, faces):
    misfiled = faces[1][7]
    [warning] = forecast(inputs, ann=[*faces[0][:3], misfiled], bob=faces[1][:4]).warnings
    assert warning.startswith(f"{misfiled.path} looks more like bob than like ann's")


def test_two_people_too_alike_are_named(inputs, faces):
    """A made-up sibling: every face is a blend of two people's."""

    def blend(share):
        return [
            replace(one, sightings=[mix(one.samples, other.samples, share)])
            for one, other in zip(faces[1][:4], faces[0][4:], strict=True)
        ]

    def mix(one, other, share):
        return type(one)(*(a + share * (b - a) for a, b in zip(one, other, strict=True)))

    [warning] = forecast(inputs, ann=faces[0][:4], bob=blend(0.7), cy=faces[2]).warnings
    assert warning.startswith("ann and bob may be too alike")


def test_the_prediction_follows_the_photos_and_the_rate(inputs, faces):
    def refused(inputs):
        return [
            r.refused_another_day for r in forecast(inputs, a=faces[0][:1], b=faces[1]).residents
        ]

    one_photo, many = refused(inputs)
    assert 0 < many < one_photo < 1
    assert refused(replace(inputs, settings=replace(inputs.settings, stranger_rate=1e-2)))[1] < many
    unknown = replace(inputs, background=replace(inputs.background, resident_scores=np.zeros(0)))
    assert refused(unknown) == [None, None]


def test_a_large_site_gets_no_more_to_read(inputs, faces):
    dark = np.array([Flaws(0, 0, 0, 1, 0, 0, 0)], np.float32)
    figures = [replace(f, sightings=[f.samples._replace(flaws=dark)]) for f in faces[0][:2]]
    advice = forecast(inputs, **{f"person {number}": figures for number in range(60)}).advice
    assert sum(map(len, advice)) < 1000
    assert "dark for person 0, person 1, person 2 and 57 more" in advice[-1]
