import shutil
import subprocess
import sys

from PIL import Image

from tests.program import facelatch, identify, the_error


def test_each_file_gets_one_line_and_a_fresh_start(orl_household, orl, tmp_path):
    Image.new("RGB", (320, 240)).save(tmp_path / "dark.png")
    clip = orl_household.resident_clip
    first, again, stranger, nobody = identify(
        orl_household.bundle, clip, clip, orl[5][0], tmp_path / "dark.png"
    )
    assert first == again
    assert first.pop("score") > stranger["score"]
    assert first == {
        "source": str(clip),
        "decision": "open",
        "person": "first",
        "nearest": "first",
        "reason": "match",
    }
    assert (stranger["decision"], stranger["person"]) == ("deny", None)
    assert stranger["nearest"] in ("first", "second", "third")
    assert (nobody["reason"], nobody["nearest"], nobody["score"]) == ("no face", None, None)


def test_a_folder_stands_for_the_files_under_it_as_spelled(orl_household, orl, tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    shutil.copy(orl[1][9], tmp_path / "in/deep/a\x1b[2J")
    (tmp_path / "in/.DS_Store").touch()
    (tmp_path / "in/notes").write_text("no picture")
    result = facelatch("identify", orl_household.bundle, "./in", cwd=tmp_path)
    photo, notes = result.stdout.splitlines()
    assert photo.startswith(r"./in/deep/a\x1b[2J: open for second")
    assert (notes, result.returncode) == ("./in/notes: deny, unreadable", 0)


def test_a_file_that_is_named_but_unreadable_denies_and_fails(orl_household, orl, tmp_path):
    (tmp_path / "broken.jpg").write_bytes(b"\xff\xd8\xff")
    result = facelatch("identify", orl_household.bundle, tmp_path / "broken.jpg", orl[0][9])
    assert "broken.jpg" in the_error(result)
    assert "deny, unreadable" in result.stdout
    assert "open for first" in result.stdout
    assert "does not exist" in the_error(facelatch("identify", orl_household.bundle, "nothing"))


def test_telemetry_is_off_before_onnxruntime_loads():
    watch = """
import os, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "0"
def report(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"])
sys.addaudithook(report)
import edge.recognition.network
"""
    assert subprocess.check_output([sys.executable, "-c", watch], text=True).strip() == "1"
