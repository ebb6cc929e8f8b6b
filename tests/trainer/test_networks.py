import bz2
import functools
import hashlib
import http.server
import os
import pickle
import threading
from dataclasses import replace

import cv2
import numpy as np
import pytest

from calibration.demo.film import porch
from calibration.networks.sources import DETECTOR, LIVENESS, VERIFIERS, ModelStore
from calibration.networks.torch_file import read_weights
from edge.recognition.detection.detect import Detector
from edge.recognition.network import Network
from edge.system.errors import FacelatchError


def test_the_face_network_gives_what_dlib_gives(models):
    rgb = (np.arange(150 * 150 * 3) * 7 % 256).reshape(150, 150, 3)
    [embedding] = Network(ModelStore(models).onnx(VERIFIERS["dlib"]))(rgb[..., ::-1])
    from_dlib_20 = [-0.13762, -0.0085, 0.16162, -0.05204, 0.21047, -0.03691]
    np.testing.assert_allclose(embedding[::22], from_dlib_20, atol=2e-5)


def test_the_positions_of_intels_map_add_up_to_what_openvino_gives(shared):
    picture = (np.arange(49152) * 7 % 256).reshape(3, 128, 128).transpose(1, 2, 0)
    [contributions] = Network(ModelStore(shared / "models").onnx(VERIFIERS["intel"]))(picture)
    from_openvino = 0.62526, -0.57086, -0.06399, -0.44173, 0.15619
    assert contributions.shape == (256, 8, 2)
    np.testing.assert_allclose(contributions.sum(axis=(1, 2))[:5], from_openvino, atol=1e-4)


def test_the_liveness_network_gives_what_pytorch_gives(shared):
    picture = (np.arange(19200) * 7 % 256).reshape(3, 80, 80).transpose(1, 2, 0)
    [logits] = Network(ModelStore(shared / "models").onnx(LIVENESS))(picture)
    np.testing.assert_allclose(logits, (-1.8287, -3.4275, 5.2587), atol=1e-3)


def test_the_detector_agrees_with_opencvs_reading_of_yunet(models, orl):
    frame = porch(orl[0][0])
    _, [theirs] = cv2.FaceDetectorYN.create(
        str(models / DETECTOR.parts[0].file), "", (640, 480)
    ).detect(frame)
    [ours] = Detector(ModelStore(models).onnx(DETECTOR)).find(frame, 45)
    np.testing.assert_allclose(ours.landmarks.ravel(), theirs[4:14], atol=0.06 * ours.width)


def test_a_weight_file_cannot_name_code_to_run():
    with pytest.raises(pickle.UnpicklingError, match="getcwd"):
        read_weights(pickle.dumps(os.getcwd))


@pytest.fixture
def makers(tmp_path, monkeypatch):
    """A small model, published compressed on loopback; and an empty cache."""
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")
    (tmp_path / "net.dat.bz2").write_bytes(bz2.compress(b"weights"))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        part = replace(
            VERIFIERS["dlib"].parts[0],
            address=f"http://127.0.0.1:{server.server_port}/net.dat.bz2",
            sha256=hashlib.sha256(b"weights").hexdigest(),
        )
        yield replace(VERIFIERS["dlib"], parts=(part,), convert=bytes.upper)
        server.shutdown()


def test_a_model_is_downloaded_once(makers, tmp_path):
    assert ModelStore(None).onnx(makers) == b"WEIGHTS"
    (tmp_path / "net.dat.bz2").unlink()
    assert ModelStore(None).onnx(makers) == b"WEIGHTS"


def test_a_damaged_cache_is_replaced(makers, tmp_path):
    ModelStore(None).onnx(makers)
    (tmp_path / "cache/models" / makers.parts[0].file).write_bytes(b"wei")
    assert ModelStore(None).onnx(makers) == b"WEIGHTS"


@pytest.mark.parametrize("served", [bz2.compress(b"other"), b"<html>Sign in</html>"])
def test_a_wrong_download_is_neither_parsed_nor_kept(makers, tmp_path, served):
    (tmp_path / "net.dat.bz2").write_bytes(served)
    with pytest.raises(FacelatchError, match="SHA-256"):
        ModelStore(None).onnx(makers)
    assert not (tmp_path / "cache").exists()


def test_a_failed_download_names_the_model_its_address_and_the_ways_forward(makers, tmp_path):
    (tmp_path / "net.dat.bz2").unlink()
    with pytest.raises(FacelatchError) as failure:
        ModelStore(None).onnx(makers)
    for part in (makers.parts[0].file, makers.parts[0].address, "--models", "--verifier none"):
        assert part in str(failure.value)


def test_a_folder_may_hold_the_model_as_a_browser_saved_it(makers, tmp_path):
    assert ModelStore(tmp_path).onnx(makers) == b"WEIGHTS"


def test_naming_a_folder_stops_downloads_but_not_the_hash_check(makers, tmp_path):
    folder = tmp_path / "mine"
    folder.mkdir()
    with pytest.raises(FacelatchError, match="it is not in"):
        ModelStore(folder).onnx(makers)
    (folder / makers.parts[0].file).write_bytes(b"other")
    with pytest.raises(FacelatchError, match="SHA-256"):
        ModelStore(folder).onnx(makers)
