"""`facelatch run` as a real process, with the real networks, on a pretend Pi."""

import os
import signal
import socket
import time
from contextlib import suppress

import pytest

from calibration.demo.film import write_film
from edge.recognition.bundle.archive import read_manifest
from edge.recognition.camera.files import read_frames
from edge.system.settings.faces import Liveness
from tests.rig.board import LATENESS, PATIENCE, has_ended, hollow_bundle, process_state, wait_until


def assert_one_pulse(board, seconds, on=1):
    wait_until(lambda: len(board.changes()) >= 3)
    assert board.levels() == [1 - on, on, 1 - on]
    _, (opened, _), (locked, _) = board.changes()
    assert seconds - 0.05 < locked - opened < seconds + LATENESS


@pytest.fixture
def unlock(board, orl_household):
    """Starts a door with a resident before its Pi camera, and waits for it to open."""

    def unlock(**wiring):
        board.wire(**wiring)
        board.film(orl_household.resident_clip)
        board.install(orl_household.bundle)
        daemon = board.start()
        assert daemon.expect("unlock")["person"] == orl_household.resident
        return daemon

    return unlock


class TestVisits:
    def test_a_resident_opens_mock_pins_and_the_bundle_is_installed(self, board, orl_household):
        board.configure("relay.pulse_seconds = 1.5")
        daemon = board.start(
            orl_household.bundle, "--mock-gpio", "--camera", orl_household.resident_clip
        )
        assert daemon.finish() == 0
        assert daemon.kinds() == ["ready", "unlock", "lock"]
        _, opened, locked = daemon.events
        assert (opened["person"], opened["relay"]) == (orl_household.resident, "on")
        assert locked["relay"] == "off"
        assert locked["time"] - opened["time"] == pytest.approx(1.5, abs=LATENESS)
        assert read_manifest(board.places.bundle).people == ()  # they are in the store
        assert board.levels() == []
        assert daemon.process.stderr.read() == ""

    def test_the_installed_bundle_denies_a_stranger_in_plain_words(self, board, orl_household):
        board.wire(overrides=("allow_liveness_off", "allow_video_file"))
        board.install(orl_household.bundle)
        process = board.launch("--camera", orl_household.stranger_clip)
        ready, *denials = process.communicate(timeout=PATIENCE)[0].splitlines()
        assert process.returncode == 0
        assert "liveness off, real pins" in ready
        assert {line.split()[2] for line in denials} == {"deny"}
        assert board.levels() == [0]

    @pytest.mark.parametrize(
        ("clip", "person"),
        [("a/help", "a"), ("b/milk", "b"), ("c/learn", "c"), ("d/eat", None)],
    )
    def test_real_visits_with_liveness_on(self, board, shared, trio_bundle, clip, person):
        board.configure("relay.pulse_seconds = 0.5")
        video = shared / "data/clips/visits" / f"{clip}.mkv"
        board.install(trio_bundle)
        daemon = board.start("--mock-gpio", "--camera", video)
        assert daemon.finish() == 0
        moves = [event for event in daemon.events if event["event"] in ("unlock", "lock")]
        if person is None:
            assert set(daemon.kinds()) == {"ready", "deny"}
        else:
            opened, locked = moves
            assert opened["person"] == person
            assert locked["time"] - opened["time"] == pytest.approx(0.5, abs=0.3)

    def test_the_check_that_refused_is_named(self, board, trio_bundle, visits, tmp_path):
        board.configure('faces.liveness = "both"')
        board.install(trio_bundle)
        write_film(tmp_path / "still.avi", [(next(read_frames(visits["a"][0])).pixels, 2)])
        daemon = board.start("--mock-gpio", "--camera", tmp_path / "still.avi")
        assert daemon.finish() == 0
        [refusal] = [event for event in daemon.events if event["event"] in ("deny", "unlock")]
        assert (refusal["reason"], refusal["by"]) == ("turn your head", "depth check")


class TestInMidPulse:
    def test_a_killed_child_is_replaced_and_gives_no_second_pulse(self, board, unlock):
        daemon = unlock(active_high=False)
        os.kill(daemon.child(), signal.SIGKILL)
        assert "signal 9" in daemon.expect("fault")["cause"]
        daemon.expect("ready")
        assert daemon.expect("deny")["reason"] == "already opened"
        assert_one_pulse(board, 1, on=0)

    @pytest.mark.parametrize(
        ("number", "on"), [(signal.SIGTERM, 1), (signal.SIGINT, 0), (signal.SIGHUP, 0)]
    )
    def test_a_signal_locks_at_once(self, board, unlock, number, on):
        daemon = unlock(active_high=bool(on), pulse=30)
        child = daemon.child()
        daemon.process.send_signal(number)
        assert daemon.process.wait(10) == 0
        assert daemon.expect("lock")["relay"] == "off"
        assert board.levels() == [1 - on, on, 1 - on]
        wait_until(lambda: has_ended(child))

    def test_ctrl_z_suspends_nothing(self, board, unlock):
        unlock().process.send_signal(signal.SIGTSTP)
        assert_one_pulse(board, 1)

    @pytest.mark.parametrize(("on", "child_hangs"), [(1, False), (0, True)])
    def test_a_killed_daemon_takes_its_child_along_and_the_failsafe_locks(
        self, board, unlock, on, child_hangs
    ):
        daemon = unlock(active_high=bool(on), pulse=30)
        child = daemon.child()
        if child_hangs:
            os.kill(child, signal.SIGSTOP)
            wait_until(lambda: process_state(child) == b"T")
        daemon.process.kill()
        wait_until(lambda: has_ended(child))
        board.configure("broken")
        board.places.bundle.unlink()
        assert board.failsafe() == (0, "")
        assert board.levels() == [1 - on, on, 1 - on]

    @pytest.mark.parametrize("reader", ["stalled", "gone"])
    def test_output_that_nobody_reads_holds_nothing_up(self, board, orl_household, reader):
        reading, writing = os.pipe()
        os.set_blocking(writing, False)
        with suppress(BlockingIOError):
            while os.write(writing, b"x" * 4096):
                pass
        os.set_blocking(writing, True)
        board.wire(pulse=0.3)
        board.film(orl_household.resident_clip)
        with os.fdopen(reading) as far_end, os.fdopen(writing, "w") as pipe:
            if reader == "gone":
                far_end.close()
            board.install(orl_household.bundle)
            process = board.launch(stdout=pipe, stderr=pipe)
            assert_one_pulse(board, 0.3)
            process.terminate()
            assert process.wait(PATIENCE) == 0


class TestStarting:
    def test_systemd_hears_ready_then_the_watchdog_and_a_second_daemon_is_refused(
        self, board, orl_household
    ):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            name = f"facelatch-test-{os.getpid()}-{time.monotonic_ns()}"
            systemd.bind("\0" + name)
            systemd.settimeout(PATIENCE)
            board.environment["NOTIFY_SOCKET"] = "@" + name
            board.film(orl_household.stranger_clip)
            board.start(orl_household.bundle, "--mock-gpio")
            heard = [systemd.recv(99) for _ in range(3)]
            assert heard == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
            assert "another facelatch" in board.refusal("--mock-gpio")
        assert board.state.stat().st_mode & 0o777 == 0o700

    @pytest.mark.parametrize(
        ("bundle", "cause"),
        [({"demo": True}, "demo bundle"), ({"liveness": Liveness.OFF}, "allow_liveness_off")],
    )
    def test_an_unfit_bundle_is_refused_before_the_pin_is_claimed(self, board, bundle, cause):
        board.wire(overrides=())
        assert cause in board.refusal(hollow_bundle(board.folder / "unfit.bundle", **bundle))
        assert board.levels() == []

    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            ([], "`relay.pin` and `relay.active_high`"),
            (["--mock-gpio"], "no bundle is installed"),
            (["--mock-gpio", "--config", "absent.toml"], "absent.toml: No such file"),
            (["--mock-gpio", "hollow.bundle", "--camera", "absent.mp4"], "no video file"),
        ],
    )
    def test_something_missing_is_named(self, board, arguments, cause):
        hollow_bundle(board.folder / "hollow.bundle")
        assert cause in board.refusal(*arguments)

    @pytest.mark.parametrize("length", [100, None], ids=["truncated", "no networks"])
    def test_a_bad_bundle_replaces_nothing(self, board, length):
        board.wire()
        installed = hollow_bundle(board.places.bundle, person="Bob").read_bytes()
        bad = hollow_bundle(board.folder / "bad.bundle")
        bad.write_bytes(bad.read_bytes()[:length])
        assert "bad.bundle is damaged" in board.refusal("bad.bundle")
        assert board.places.bundle.read_bytes() == installed
        assert 1 not in board.levels()

    def test_without_lgpio_no_other_pins_stand_in(self, board):
        board.wire()
        (board.folder / "lgpio.py").write_text("raise ImportError('not installed')")
        board.environment |= {"PYTHONPATH": str(board.folder), "GPIOZERO_PIN_FACTORY": "mock"}
        board.install(hollow_bundle(board.folder / "a.bundle"))
        assert "cannot load lgpio" in board.refusal()

    def test_the_rtsp_password_stays_secret(self, board, orl_household, refusing_server):
        board.configure(f"camera.source = 'rtsp://door:hunter%402@127.0.0.1:{refusing_server}/'")
        board.environment |= {"OPENCV_LOG_LEVEL": "VERBOSE", "OPENCV_FFMPEG_LOGLEVEL": "56"}
        board.install(orl_household.bundle)
        line = board.refusal("--mock-gpio")
        assert "cannot open the RTSP camera" in line
        assert "hunter" not in line

    def test_the_control_process_loads_no_heavy_library(self, board, orl_household):
        arguments = ["--state", board.state, "--mock-gpio", "--camera", orl_household.stranger_clip]
        process = board.python(
            "-X", "importtime", "-m", "edge", "run", orl_household.bundle, *arguments
        )
        imports = process.communicate(timeout=PATIENCE)[1]
        modules = {line.split()[-1] for line in imports.splitlines()}
        assert process.returncode == 0
        assert "edge.control.loop" in modules
        assert not modules & {"numpy", "cv2", "onnxruntime", "http.client"}
