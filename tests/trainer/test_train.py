import os
import shutil
import stat
import unicodedata
import zipfile

import pytest
from PIL import Image

from tests.program import facelatch, identify, lay_out, the_error, train


@pytest.fixture
def run_train(tmp_path, models):
    def run(photos, *options):
        output = "-o", tmp_path / "door.bundle"
        return facelatch("train", photos, *output, "--models", models, "--liveness=off", *options)

    return run


@pytest.mark.parametrize("verifier", ["dlib", "none"])
@pytest.mark.parametrize("people", [1, 3])
def test_one_photo_each_is_enough(tmp_path, models, orl, people, verifier):
    household = {f"p{number}": orl[number][:1] for number in range(people)}
    bundle = train(tmp_path, household, models, "--liveness=off", "--verifier", verifier)
    own, *strangers = identify(bundle, orl[0][0], *(p for ten in orl[3:] for p in ten[:3]))
    assert own["person"] == "p0"
    assert {line["reason"] for line in strangers} == {"no match"}


def test_the_bundle_is_private_and_holds_no_picture_or_pickle(orl_household):
    assert stat.S_IMODE(orl_household.bundle.stat().st_mode) == 0o600
    with zipfile.ZipFile(orl_household.bundle) as archive:
        assert {name.rpartition(".")[2] for name in archive.namelist()} == {"json", "onnx", "npy"}


def test_names_in_any_script_come_back_composed(tmp_path, models, orl):
    decomposed = unicodedata.normalize("NFD", "Zoë")
    folders = {decomposed: orl[0][:2], "Zoë": orl[0][2:4], "王芳": orl[1][:4], "[red]/": orl[2][:4]}
    bundle = train(tmp_path, folders, models, "--liveness=off")
    lines = identify(bundle, orl[0][0], orl[1][0], orl[2][0])
    assert [line["person"] for line in lines] == ["Zoë", "王芳", "[red]"]


def test_every_file_left_out_is_listed_with_its_reason(tmp_path, orl, run_train):
    photos = lay_out(tmp_path, {"ann": orl[0][:4]})
    for litter in (".DS_Store", "ann/._0-1.pgm", "ann/Thumbs.db"):
        (photos / litter).write_bytes(b"\0\5\26\7")
    shutil.copy(orl[0][5], photos / "loose.pgm")
    shutil.copy(orl[5][0], photos / "ann/guest.pgm")
    (photos / "ann/notes.txt").write_text("likes tea\n" * 500)
    (photos / "ann/empty.jpg").touch()
    (photos / "ann/cut.pgm").write_bytes(orl[0][6].read_bytes()[:4000])
    (photos / "ann/gone.jpg").symlink_to("nowhere")
    (photos / "ann/loop").symlink_to(".")
    os.mkfifo(photos / "ann/pipe")
    Image.new("RGB", (400, 300), "green").save(photos / "ann/lawn.png")
    result = run_train(photos)
    assert result.returncode == 0, result.stderr
    for line in (
        ".DS_Store: hidden or system file",
        "._0-1.pgm: hidden or system file",
        "Thumbs.db: hidden or system file",
        "loose.pgm: not in a person's folder",
        "guest.pgm: it does not look like the person's other photos",
        "notes.txt: not a picture or a clip",
        "empty.jpg: not a picture or a clip",
        "cut.pgm: damaged picture",
        "gone.jpg: No such file",
        "loop: not a regular file",
        "pipe: not a regular file",
        "lawn.png: no face found",
    ):
        assert line in result.stderr
    assert result.stderr.count("Left out") == 12


def test_a_person_with_no_usable_photo_is_an_error_that_spares_the_old_bundle(
    tmp_path, orl, run_train
):
    (tmp_path / "door.bundle").write_bytes(b"old")
    result = run_train(lay_out(tmp_path, {"ann": orl[0][:2], "bob": []}))
    assert "no usable photo of bob" in the_error(result)
    assert (tmp_path / "door.bundle").read_bytes() == b"old"


def test_one_person_under_two_names_is_pointed_out(tmp_path, orl, run_train):
    result = run_train(lay_out(tmp_path, {"al": orl[0][:5], "bo": orl[1][:5], "cy": orl[0][5:]}))
    assert "al and cy look like one person" in result.stderr
    assert result.stderr.count("Warning") == 1


def test_slips_on_the_command_line_name_their_cause(tmp_path, orl, models, run_train):
    photos = lay_out(tmp_path, {"ann": orl[0][:1]})
    assert "is not a folder" in the_error(run_train(tmp_path / "missing"))
    assert "no person's folder" in the_error(run_train(photos / "ann"))
    assert "does not exist" in the_error(run_train(photos, "-o", tmp_path / "no/door.bundle"))
    assert "is a folder" in the_error(run_train(photos, "-o", tmp_path))
    assert "MiniFASNetV2" in the_error(run_train(photos, "--liveness=passive"))
    (photos / "two\nlines").mkdir()
    assert "Rename it" in the_error(run_train(photos))
