"""What a running door and `doctor` make of a frozen, black or sideways picture."""

import cv2
import pytest

from calibration.demo.film import porch
from edge.hardware.host import Host
from edge.interfaces.doctor.devices import check_camera
from edge.interfaces.doctor.door_state import DoorState
from edge.interfaces.doctor.pipeline import check_bundle
from edge.recognition.camera.geometry import rotated
from edge.system.errors import FacelatchError
from tests.rig.porch import Porch


@pytest.fixture
def door(board, orl_household, monkeypatch):
    board.install(orl_household.bundle)
    for name in ("PYTHONPATH", "FAKE_PICAMERA2_DIR"):
        monkeypatch.setenv(name, board.environment[name])
    return Porch(board)


def show(door, pixels):
    cv2.imwrite(str(scene := door.board.folder / "scene.png"), pixels)
    door.board.film(scene)


def examine(door, check, *, running):
    places, status = door.board.places, door.status() if running else None
    [result] = check(DoorState(places, Host(), places.read_config(), status, running))
    return result


def test_a_frozen_resident_stays_out_until_the_camera_recovers(door, orl):
    show(door, porch(orl[0][9]))
    (frozen := door.board.folder / "frozen").write_text("4")
    door.start()
    assert "frozen" in door.daemon.expect("alarm", alarm="camera")["cause"]
    assert door.board.levels() == [0]
    frozen.unlink()
    door.daemon.expect("clear", alarm="camera")
    assert door.daemon.expect("unlock")["person"] == "first"


def test_doctor_finds_a_stopped_doors_camera_frozen(door):
    show(door, porch(None))
    (door.board.folder / "frozen").touch()
    with pytest.raises(FacelatchError, match="is frozen"):
        examine(door, check_camera, running=False)


def test_a_black_picture_is_not_ok(door):
    show(door, porch(None) * 0)
    door.start()
    check = examine(door, check_camera, running=True)
    assert (check.result, "black" in check.finding) == ("warn", True)


def test_a_sideways_camera_is_named_with_the_setting_to_use(door, orl):
    show(door, rotated(cv2.resize(porch(orl[0][9])[:, 140:500], (480, 640)), 90))
    stopped = examine(door, check_camera, running=False)
    door.start()
    door.daemon.expect("alarm", alarm="camera")
    assert stopped == examine(door, check_camera, running=True)
    assert (stopped.result, "`camera.rotation = 270`" in stopped.remedy) == ("fail", True)


@pytest.mark.parametrize("cause", ["no bundle", "is damaged"])
def test_a_bad_bundle_is_no_fault_of_the_camera(door, cause):
    bundle = door.board.places.bundle
    bundle.unlink() if cause == "no bundle" else bundle.write_bytes(b"rot")
    door.start("fault")
    assert "camera" not in door.status().alarms
    assert cause in door.status().alarms["bundle"]
    assert examine(door, check_camera, running=True).result == "warn"
    assert cause in examine(door, check_bundle, running=True).finding
