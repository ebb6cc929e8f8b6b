import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest

from calibration.compare.pictures import read_pictures
from calibration.compare.splits import random_splits
from calibration.compare.trials import Trials
from calibration.methods.catalogue import FLOOR, METHODS, OURS
from edge.system.errors import FacelatchError
from tests.methods.folders import make_folder, records, run


def test_every_method_gets_a_line(tmp_path):
    found = records("compare", make_folder(tmp_path, [4, 4, 5]), "--repeats", 2)
    assert [line["method"] for line in found] == list(METHODS)
    for line in found:
        assert 0.6 < line["accuracy"] <= 1, line
        assert min(line["features"], line["fit_seconds"], line["query_seconds"]) > 0


def test_the_table_and_the_plot_show_the_chosen_methods(tmp_path):
    photos, plot = make_folder(tmp_path / "photos", [4, 4]), tmp_path / "plot.png"
    lines = run("compare", photos, "--method", "sp-(2d)2pca", "--plot", plot).stdout.splitlines()
    assert lines[0] == "2 people, 8 pictures at 16×20, 2 each for training, 5 splits"
    assert [line.split()[:2] for line in lines[3:]] == [[FLOOR, "100.0"], ["Sp-(2D)²PCA", "100.0"]]
    assert cv2.imread(str(plot)).std() > 0


def test_a_split_is_seeded_and_uses_each_picture_once(labels):
    first, second = random_splits(labels, 3, 2, seed=7)
    assert np.bincount(labels[first.train]).tolist() == [3] * 5
    assert sorted([*first.train, *first.test]) == list(range(30))
    assert first.train.tolist() != second.train.tolist()
    assert random_splits(labels, 3, 1, seed=8)[0].train.tolist() == second.train.tolist()


def test_an_untidy_folder_gives_a_result_and_names_what_it_left_out(tmp_path):
    make_folder(tmp_path, [4, 4, 1, 0, 2])
    large = cv2.resize(cv2.imread(str(tmp_path / "p0/00.png")), (900, 1000))
    cv2.imwrite(str(tmp_path / "p0/large colour.jpg"), large)
    shutil.copy(tmp_path / "p1/00.png", tmp_path / "p1/again.png")
    (tmp_path / "p1/cut.png").write_bytes((tmp_path / "p1/01.png").read_bytes()[:90])
    (tmp_path / "notes.txt").write_text("hello")
    result = run("compare", tmp_path, "--method", "pixels")
    assert result.stdout.startswith("2 people, 9 pictures at 16×20")
    assert "100.0" in result.stdout
    for named in ("again.png: a copy", "cut.png", "notes.txt", "2 pictures: p2", "3 pictures: p4"):
        assert named in result.stderr


def test_a_copy_in_another_format_is_not_tested_on_its_twin(tmp_path):
    make_folder(tmp_path, [3, 3])
    cv2.imwrite(str(tmp_path / "p0/00.bmp"), cv2.imread(str(tmp_path / "p0/00.png")))
    assert read_pictures(tmp_path).counts.tolist() == [3, 3]


def test_train_and_test_are_not_taken_for_two_people(tmp_path):
    for half in ("train", "test"):
        make_folder(tmp_path / half, [2] * 5)
    with pytest.raises(FacelatchError, match="same subfolders"):
        read_pictures(tmp_path)


def test_two_photos_each_leave_out_only_the_method_that_needs_more(tmp_path):
    result = run("compare", make_folder(tmp_path, [2, 2, 2]), "--repeats", 1, "--json")
    assert len(result.stdout.splitlines()) == len(METHODS) - 1
    assert "Left out Fisherfaces: it needs two different samples" in result.stderr


@pytest.mark.parametrize(
    ("counts", "options", "complaint"),
    [
        ([], [], "holds no photos"),
        ([5, 1], [], "two people with 2 different pictures each, and found 1"),
        ([3, 3], ["--train-per-person", 3], "two people with 4"),
        ([3, 3], ["--method", "eigenears"], "no method is called 'eigenears'"),
        ([3, 3], ["--plot", "plot.txt"], "End its name in .png"),
        ([3, 3], ["--plot", "nowhere/plot.png"], "does not exist"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, counts, options, complaint):
    with pytest.raises(FacelatchError, match=complaint):
        run("compare", make_folder(tmp_path, counts), *options)


def test_aligning_needs_faces(tmp_path, models):
    with pytest.raises(FacelatchError, match="Leave out --align"):
        run("compare", make_folder(tmp_path, [2, 2]), "--align", "--models", models)


def test_yales_flat_names_are_people_and_its_twins_count_once(shared):
    pictures = read_pictures(shared / "data/yale")
    assert len(pictures.names) == 15
    assert len({one.tobytes() for one in pictures.grey}) == len(pictures.grey) == 165 - 9


def test_aligned_faces_from_whole_frames_are_told_apart(tmp_path, shared, models):
    for file in (shared / "data/yale").glob("subject0[1-4].*"):
        shutil.copy(file, tmp_path)
    options = "--align", "--models", models, "--method", "door", "--train-per-person", 2
    _, ours = records("compare", tmp_path, *options, "--repeats", 2)
    assert ours["method"] == OURS
    assert ours["accuracy"] > 0.95


def test_sp_lda_as_published_reaches_95_percent_on_orl(shared):
    pictures = read_pictures(shared / "data/orl")
    outcome = Trials(pictures).run(METHODS["Sp-(2D)²LDA"], random_splits(pictures.people, 5, 20))
    assert outcome.accuracies.mean() >= 0.95


def test_help_loads_no_numpy():
    code = "import sys, calibration.methods_cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
