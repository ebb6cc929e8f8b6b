import numpy as np
import pytest
from PIL import Image

from calibration.demo.film import porch, write_film
from calibration.photos.album import Album
from calibration.photos.reading import read_album_faces
from edge.recognition.detection.detect import Detector
from edge.recognition.enrolment.choice import FOREGROUND, TWO_PEOPLE, UNCLEAR
from edge.recognition.enrolment.figures import FigureFinder


@pytest.fixture(scope="module")
def read(inputs):
    agreement = inputs.agreement()
    find = FigureFinder(Detector(inputs.networks.detector), inputs.sampler(), agreement)
    return lambda *files: read_album_faces(Album({"ann": list(files)}), find, agreement.levels)


@pytest.fixture
def group(tmp_path):
    def make(*faces):
        """Each is a photo and its zoom."""
        picture = Image.new("L", (380 * len(faces), 500), 70)
        for place, (photo, zoom) in enumerate(faces):
            with Image.open(photo) as face:
                picture.paste(
                    face.resize((int(92 * zoom), int(112 * zoom))), (380 * place + 40, 60)
                )
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.png"
        picture.save(path)
        return path

    return make


@pytest.fixture(scope="module")
def all_are_ann(read, orl):
    [ann] = read(orl[0][9]).figures["ann"]
    return lambda found: [f.signature @ ann.signature > 0.94 for f in found.figures["ann"]]


def test_the_face_that_agrees_is_taken_though_it_is_smaller(read, group, orl, all_are_ann):
    found = read(*orl[0][:2], group((orl[1][0], 3), (orl[0][2], 1), (orl[2][0], 2)))
    assert all_are_ann(found) == [True] * 3


def test_a_group_without_the_person_is_left_out(read, group, orl):
    others = group((orl[1][0], 3), (orl[2][0], 1))
    assert read(*orl[0][:2], others).left_out == {others: UNCLEAR}


def test_a_lone_group_photo_is_unclear(read, group, orl):
    pair = group((orl[0][0], 2), (orl[1][0], 1.5))
    assert read(pair).left_out == {pair: UNCLEAR}


def test_a_distant_bystander_does_not_spoil_a_lone_portrait(read, group, orl, all_are_ann):
    found = read(group((orl[1][0], 0.8), (orl[0][0], 3)))
    assert all_are_ann(found) == [True]
    assert list(found.notes.values()) == [FOREGROUND]


def test_among_group_photos_the_face_in_all_of_them_is_taken(read, group, orl, all_are_ann):
    photos = [group((orl[number + 1][0], 2), (orl[0][number], 2)) for number in range(3)]
    assert all_are_ann(read(*photos)) == [True] * 3


def test_a_couple_who_are_always_together_are_unclear(read, group, orl):
    photos = [group((orl[1][number], 2), (orl[0][number], 2)) for number in range(3)]
    assert read(*photos).left_out == dict.fromkeys(photos, UNCLEAR)


def test_someone_who_crosses_a_clip_is_not_enrolled(read, orl, tmp_path, all_are_ann):
    ann, passer = porch(orl[0][0], left=40), porch(orl[1][0], left=400)
    both = np.hstack([ann[:, :320], passer[:, 320:]])
    write_film(tmp_path / "clip.avi", [(passer, 0.2), (both, 0.3), (ann, 2.5)])
    assert all_are_ann(read(tmp_path / "clip.avi")) == [True]


def test_a_partner_is_not_enrolled_because_the_person_is_missed_once(read, group, orl):
    photos = [group((orl[1][number], 2), (orl[0][number], 2)) for number in range(2)]
    photos.append(group((orl[1][2], 2), (orl[2][0], 2)))
    assert read(*photos).figures == {"ann": []}


def test_a_misfiled_portrait_does_not_outrank_the_group_photos(read, group, orl):
    photos = [group((orl[number + 1][0], 2), (orl[0][number], 2)) for number in range(3)]
    assert set(read(orl[6][0], *photos).left_out.values()) == {TWO_PEOPLE}


@pytest.mark.parametrize("each", [1, 2])
def test_a_folder_of_two_people_enrols_neither(read, orl, each):
    found = read(*orl[0][:each], *orl[2][:each])
    assert list(found.left_out.values()) == [TWO_PEOPLE] * 2 * each
