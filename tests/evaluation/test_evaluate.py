import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from calibration.demo.film import porch, write_film
from calibration.evaluation.collection import open_collection
from calibration.evaluation.draws import Plan, fit_sizes
from calibration.evaluation.shots import Corpus, Meter, Shot, measure_corpus
from calibration.evaluation.summary import Summary
from calibration.evaluation.trials import run_trials
from calibration.photos.album import Album
from calibration.trainer import train_bundle
from edge.domain.verdict import Reason
from edge.recognition.camera.files import read_frames
from edge.recognition.visit.judge import Judge
from edge.recognition.visit.replay import decide
from edge.system.errors import FacelatchError
from edge.system.settings.faces import FacePolicy
from tests.program import facelatch, identify, lay_out, the_error, train


def test_a_draw_is_decided_as_train_and_identify_decide_it(tmp_path, models, corpus, inputs):
    [trial] = run_trials(Plan(3, 2, draws=1).draw(corpus.album), corpus, inputs)
    bundle = train(tmp_path, trial.draw, models, "--liveness=off")
    lines = identify(bundle, *(attempt.path for attempt in trial.attempts))
    verdicts = [attempt.verdict for attempt in trial.attempts]
    assert {line["decision"] for line in lines} == {"open", "deny"}
    assert [line["person"] for line in lines] == [verdict.person for verdict in verdicts]
    # The door finds the landmarks afresh for each look, which moves a score a little.
    gaps = [line["score"] - verdict.score for line, verdict in zip(lines, verdicts, strict=True)]
    assert abs(np.mean(gaps)) < 0.1
    assert np.abs(gaps).max() < 1


def test_a_clip_is_a_whole_visit_to_each_household(tmp_path, orl, inputs):
    photos = lay_out(tmp_path, {"ann": orl[0][:4], "bob": orl[1][:4]})
    clip = photos / "ann/late.avi"
    write_film(clip, [(porch(None), 0.3), (porch(orl[0][9]), 0.7)])
    corpus = measure_corpus(open_collection(photos), Meter(inputs))
    draws = [{name: paths[:4]} for name, paths in corpus.album.files.items()]
    said = [
        attempt.verdict
        for trial in run_trials(draws, corpus, inputs)
        for attempt in trial.attempts
        if attempt.path == clip
    ]
    judges = [Judge(train_bundle(Album(draw), inputs), FacePolicy()) for draw in draws]
    assert said == [decide(judge, read_frames(clip)) for judge in judges]
    assert [verdict.person for verdict in said] == ["ann", None]


def test_the_central_face_is_the_subject(orl, inputs):
    def tile(photo, zoom):
        face = Image.open(photo).convert("RGB")
        return face.resize((round(face.width * zoom), round(face.height * zoom)))

    scene = Image.new("RGB", (560, 300), "grey")
    scene.paste(tile(orl[1][0], 1.8), (20, 50))
    scene.paste(tile(orl[0][0], 1.3), (220, 80))
    assert Meter(inputs).subject(np.array(scene)).centre[0] == pytest.approx(280, abs=20)


def test_no_face_and_a_wrong_name_are_both_refusals(corpus, inputs):
    files = corpus.album.files
    blank, swapped = files["p0"][5:]
    changed = {blank: Shot(None, hindrance=Reason.NO_FACE), swapped: corpus.shots[files["p1"][0]]}
    corpus = Corpus(corpus.album, corpus.shots | changed)
    trials = run_trials([{name: files[name][:5] for name in ("p0", "p1")}], corpus, inputs)
    summary = Summary(inputs.settings, Plan(2, 5, 1), corpus, trials)
    assert summary.reasons == {"no face": 1, "wrong name": 1}
    assert (summary.refused.errors, summary.refused.visits) == (2, 4)
    assert "Residents let in under the wrong name: 1 (p0 as p1)." in summary.lines()


def test_a_resident_who_could_not_enrol_is_refused(corpus, inputs):
    enrolled = corpus.album.files["p0"][0]
    shots = corpus.shots | {enrolled: replace(corpus.shots[enrolled], samples=None)}
    [trial] = run_trials([{"p0": [enrolled]}], Corpus(corpus.album, shots), inputs)
    assert {attempt.verdict.reason for attempt in trial.attempts} == {Reason.NO_MATCH}


def test_draw_n_uses_seed_n(corpus):
    draws = Plan(3, 2, draws=5).draw(corpus.album)
    assert Plan(3, 2, draws=2, seed=3).draw(corpus.album) == draws[3:]
    assert draws[0] != draws[1]


@pytest.mark.parametrize(
    ("files_each", "asked", "outcome"),
    [
        ([5] * 11, (None, None), (10, 4)),
        ([4] * 5, (None, None), (3, 3)),
        ([9, 9] + [1] * 20, (None, None), (2, 4)),
        ([5] * 4, (4, None), "--household 3 or fewer"),
        ([5] * 4, (None, 5), "--photos-each 4 or fewer"),
        ([9], (None, None), "no household can be drawn"),
        ([1] * 9, (None, None), "no household can be drawn"),
    ],
)
def test_only_sizes_that_were_not_asked_for_shrink(files_each, asked, outcome):
    album = Album({str(person): [None] * files for person, files in enumerate(files_each)})
    if isinstance(outcome, str):
        with pytest.raises(FacelatchError, match=outcome):
            fit_sizes(album, *asked)
    else:
        assert fit_sizes(album, *asked) == outcome


def test_a_flat_folder_is_labelled_by_name_and_loses_its_copies(tmp_path, orl, models):
    for person, photos in enumerate(orl[:4]):
        for number, photo in enumerate(photos[:3]):
            shutil.copyfile(photo, tmp_path / f"subject{person}.pose{number}")
    shutil.copyfile(orl[0][0], tmp_path / "subject0.twin")
    (tmp_path / "Readme.txt").write_text("Four people.")
    result = facelatch("evaluate", tmp_path, "--models", models, "--draws=2", "--json")
    found = json.loads(result.stdout)
    assert (found["people"], found["files"], found["liveness"]) == (4, 12, "off")
    assert (found["residents_refused"]["visits"], found["strangers_admitted"]["visits"]) == (4, 12)
    assert (found["strangers_admitted"]["errors"], found["finding"]) == (0, "undecided")
    assert "subject0.twin: a copy of" in result.stderr
    assert "each household is 2 people with 2 files each" in result.stderr


def test_background_people_can_be_left_out(tmp_path, orl):
    photos = lay_out(tmp_path, {"a": orl[0][:1], "d": orl[1][:1]})  # an odd and an even CRC-32
    assert list(open_collection(photos, skip_background=True).files) == ["a"]


def test_slips_name_their_cause(tmp_path, models):
    assert "holds no photos" in the_error(facelatch("evaluate", tmp_path, "--models", models))
    for shade, name in enumerate(("ann.1.png", "ann.2.png", "bob.1.png")):
        Image.new("L", (200, 200), shade).save(tmp_path / name)
    assert "usable face" in the_error(facelatch("evaluate", tmp_path, "--models", models))
