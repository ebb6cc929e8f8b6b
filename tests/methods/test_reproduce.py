import shutil

import numpy as np
import pytest

from calibration.compare.pictures import Pictures
from calibration.papers.occlusion import with_bars
from edge.system.errors import FacelatchError
from tests.methods.folders import make_folder, records, run


def reproduce(paper, data):
    found = records("reproduce", paper, "--data", data, "--cropped", "--repeats", 1)
    return {(line["experiment"], line["method"]): line for line in found}


def test_all_five_papers_print_their_tables_and_draw_their_curves(tmp_path):
    make_folder(tmp_path / "orl", [9, 9])
    make_folder(tmp_path / "Yale", [9, 9])
    plots = tmp_path / "new/plots"
    result = run("reproduce", "--data", tmp_path, "--cropped", "--repeats", 1, "--plots", plots)
    assert "Skipping ustb, ar and feret" in result.stderr
    assert ["published", "71.01", "77.88", "83.84"] in [
        line.split()[:4] for line in result.stdout.splitlines()
    ]
    for paper in ("subpattern", "haar", "msng", "gabor", "direct"):
        assert f"{paper}: ORL" in result.stdout
        assert f"{paper}: Yale" in result.stdout
        assert (plots / f"{paper}.png").stat().st_size > 5000


def test_ustb_trains_on_the_first_two_ears_and_tests_on_the_third(tmp_path):
    ears = make_folder(tmp_path / "ustb", [3] * 4, (150, 80))
    shutil.move(ears / "p0/02.png", ears / "p1/03.png")
    shutil.move(ears / "p1/02.png", ears / "p0/03.png")
    curves, best = (v for (_, name), v in reproduce("haar", ears).items() if "Haar 2" in name)
    assert curves["ticks"] == list(range(1, 17))
    assert (best["measured"], best["published"]) == ([50], [98.33])


def test_ar_runs_from_five_to_ten_training_pictures(tmp_path):
    make_folder(tmp_path / "ar", [13] * 3)
    line = reproduce("msng", tmp_path)["AR, as it is", "MSNG-NPE"]
    assert line["ticks"] == [5, 6, 7, 8, 9, 10]
    assert line["published"][-1] == 81.98
    assert min(line["measured"]) > 90


def test_feret_compares_the_methods_and_the_filter_banks(tmp_path):
    make_folder(tmp_path / "feret", [2] * 3)
    found = reproduce("gabor", tmp_path)
    line = found["FERET, one photo", "Gabor + IPGNMF"]
    assert (line["measured"], line["published"]) == ([100], [84.3])
    assert found["FERET, filter banks", "6 frequencies"]["ticks"] == [2, 4, 6, 8]


def test_a_paper_with_all_its_databases_skips_nothing(tmp_path):
    for name in ("orl", "yale"):
        make_folder(tmp_path / name, [9, 9])
    result = run("reproduce", "direct", "--data", tmp_path, "--cropped", "--repeats", 1)
    assert "Skipping" not in result.stderr
    assert result.stdout.count("DF-LDA") == 6


def test_bars_cover_six_of_thirteen_pictures_as_in_ar():
    clean = Pictures(np.ones((26, 50, 40)), np.repeat([0, 1], 13), ["a", "b"])
    covered, barred = with_bars(clean)
    assert sorted(barred) == np.flatnonzero(covered.grey.min(axis=(1, 2)) == 0).tolist()
    assert np.bincount(clean.people[barred]).tolist() == [6, 6]
    assert clean.grey.all()


@pytest.mark.parametrize(
    ("folder", "complaint"),
    [
        ("mine", "none of the folders orl and yale"),
        ("orl", "for ORL, this needs two people with 9"),
    ],
)
def test_the_wrong_data_gets_one_line(tmp_path, folder, complaint):
    make_folder(tmp_path / folder, [4, 4])
    with pytest.raises(FacelatchError, match=complaint):
        run("reproduce", "direct", "--data", tmp_path)
