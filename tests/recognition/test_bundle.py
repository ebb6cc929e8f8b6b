import io
import json
import random
import zipfile

import msgspec
import numpy as np
import pytest

from edge.recognition.bundle.archive import read_archive, write_archive
from edge.recognition.bundle.contents import load_bundle
from edge.recognition.visit.judge import Judge
from edge.system.errors import BundleError
from edge.system.private import write_private
from edge.system.settings.faces import FacePolicy
from tests.program import facelatch, the_error


@pytest.fixture(scope="module")
def parts(orl_household):
    return read_archive(orl_household.bundle)


def npy(array):
    encoded = io.BytesIO()
    np.save(encoded, array)
    return encoded.getvalue()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"templates.blocks.npy": None}, "lacks templates.blocks"),
        ({"detector.onnx": None}, "lacks detector.onnx"),
        ({"verifier.onnx": None}, "do not belong together"),
        ({"verifier.onnx": b"not a network"}, "network"),
        ({"impostors.scale.npy": npy(np.array([np.nan]))}, "not finite"),
        ({"impostors.scale.npy": npy(np.array([print]))}, "pickle"),
        ({"impostors.scale.npy": npy(np.array(-0.1))}, "below zero"),
        ({"templates.blocks.npy": npy(np.zeros((3, 7)))}, "damaged"),
    ],
)
def test_parts_that_do_not_fit_are_refused(parts, tmp_path, change, cause):
    manifest, members = parts
    write_archive(tmp_path / "b", manifest, {n: d for n, d in (members | change).items() if d})
    with pytest.raises(BundleError, match=cause):
        Judge(load_bundle(tmp_path / "b"), FacePolicy())


def test_names_and_templates_must_pair_up(parts, tmp_path):
    write_archive(tmp_path / "b", msgspec.structs.replace(parts[0], people=("one",)), parts[1])
    with pytest.raises(BundleError, match="one template for each person"):
        load_bundle(tmp_path / "b")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"format_version": 3, "new": 1}, "version 3.*Upgrade facelatch"),
        ({"threshold": -1}, "threshold"),
        ({"liveness": "maybe"}, "liveness"),
        ({"checksums": {"detector.onnx": "0"}}, "detector.onnx does not match its checksum"),
    ],
)
def test_a_wrong_manifest_is_refused_with_the_cause(parts, tmp_path, edit, cause):
    with zipfile.ZipFile(tmp_path / "b", "w") as archive:
        archive.writestr("manifest.json", json.dumps(msgspec.to_builtins(parts[0]) | edit))
        archive.writestr("detector.onnx", parts[1]["detector.onnx"])
    with pytest.raises(BundleError, match=cause):
        load_bundle(tmp_path / "b")


def test_no_flipped_bit_changes_what_is_loaded(parts, tmp_path):
    write_archive(tmp_path / "b", parts[0], {"a.npy": b"templates" * 9, "b.onnx": b"weights" * 9})
    whole, expected = (tmp_path / "b").read_bytes(), read_archive(tmp_path / "b")
    draw = random.Random(0)
    for place in range(len(whole)):
        flipped = bytes([whole[place] ^ 1 << draw.randrange(8)])
        (tmp_path / "b").write_bytes(whole[:place] + flipped + whole[place + 1 :])
        try:
            assert read_archive(tmp_path / "b") == expected
        except BundleError:
            continue


def test_a_cut_or_missing_bundle_is_one_line(orl_household, orl, tmp_path):
    assert "No such file" in the_error(facelatch("identify", tmp_path / "b", orl[0][0]))
    (tmp_path / "b").write_bytes(orl_household.bundle.read_bytes()[:-2000])
    assert "is damaged" in the_error(facelatch("identify", tmp_path / "b", orl[0][0]))


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def write_half():
        with write_private(tmp_path / "b") as file:
            file.write(b"half")
            raise OSError("disk full")

    (tmp_path / "b").write_bytes(b"old")
    with pytest.raises(OSError, match="disk full"):
        write_half()
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
