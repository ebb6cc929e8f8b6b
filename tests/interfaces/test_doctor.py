import json
import os
import subprocess
import sys

import pytest

from edge.domain.rules import Rules
from edge.hardware.boot import with_relay_locked
from edge.hardware.host import Host
from edge.interfaces.doctor.examination import examine
from edge.interfaces.doctor.pipeline import judge_speed
from edge.interfaces.probes.requests import Timings
from edge.store.journal import Journal
from edge.store.ownership import own_state
from edge.store.rules import RulesStore
from edge.system.places import Places
from edge.system.settings.config import JournalConfig, Wiring
from tests.interfaces.test_setup import Pi
from tests.rig.board import PATIENCE, hollow_bundle

MISTYPED_CAMERA = '[camera]\nsource = "rtsp//host/hunter2"\n'  # fails without starting a process
PERSIST = "sys/module/pinctrl_{}/parameters/persist_gpio_outputs"


@pytest.fixture
def pi(tmp_path, monkeypatch):
    pi = Pi(tmp_path)
    pi.state.mkdir(mode=0o700, exist_ok=True)
    pi.put("bin/timedatectl", "#!/bin/sh\necho yes\n").chmod(0o755)
    for name in ("PATH", "PYTHONPATH", "FAKE_LGPIO_DIR", "FAKE_PICAMERA2_DIR"):
        monkeypatch.setenv(name, pi.environment[name])
    yield pi
    pi.switch_off()


def report(pi):
    checks = examine(Places.of(pi.state), Host(pi.folder))
    assert all(check.remedy for check in checks if check.result != "ok")
    return {check.name: check for check in checks}


def troubles(pi):
    ignored = ("door", "board", "disk space")  # those of the machine that runs the tests
    return {n: c.result for n, c in report(pi).items() if c.result != "ok" and n not in ignored}


@pytest.fixture
def sound(pi, orl_household):
    pi.wire()
    (pi.state / "door.toml").chmod(0o600)
    pi.film(orl_household.stranger_clip)
    pi.install(orl_household.bundle)
    pi.places.bundle.chmod(0o600)
    Journal(pi.state / "journal.db", JournalConfig()).append([])
    return pi


def test_a_sound_door_passes_with_its_files_and_relay_untouched(sound):
    before = {path: path.stat().st_mtime_ns for path in sound.state.iterdir()}
    process = sound.python("-m", "edge", "doctor", "--state", sound.state, "--json")
    output, errors = process.communicate(timeout=PATIENCE)
    checks = {check["name"]: check for check in map(json.loads, output.splitlines())}
    assert (process.returncode, errors) == (0, ""), output
    for name in (
        "camera",
        "picamera2",
        "pins",
        "clock",
        "file modes",
        "rules",
        "journal",
        "bundle",
    ):
        assert checks[name]["result"] == "ok", checks[name]
    assert "looks a second" in checks["speed"]["finding"]
    assert sound.levels() == []
    assert {path: path.stat().st_mtime_ns for path in sound.state.iterdir()} == before


def test_a_running_door_is_asked_and_not_disturbed(sound):
    with (sound.state / "door.toml").open("a") as settings:
        settings.write("[tamper]\npin = 24\n")
    daemon = sound.start()
    daemon.expect("ready")
    seen = len(daemon.events)
    checks = report(sound)
    assert checks["camera"].finding == "the door is watching."
    assert checks["pins"].finding == "the door holds its pins, and is locked."
    assert checks["tamper"].result == "fail"
    daemon.process.terminate()
    assert daemon.finish() == 0
    assert "fault" not in daemon.kinds()[seen:]
    assert sound.levels() == [0]


def test_a_busy_pin_fails_the_one_check_of_the_pins(pi):
    pi.wire(parts="[exit_button]\npin = 22\n")
    with pi.occupy(22):
        pi.start().expect("alarm", alarm="pins")
        checks = examine(Places.of(pi.state), Host(pi.folder))
    [pins] = [check for check in checks if check.name == "pins"]
    assert pins.result == "fail"
    assert "`exit_button` is out of use: cannot claim GPIO 22" in pins.finding


def test_each_fault_is_found_and_left_as_it_was(pi):
    pi.configure("[relay]\npin = 17\nactive_high = false\n[fire]\npin = 23\n")
    (pi.state / "door.toml").chmod(0o644)
    for name in ("rules.a", "rules.b", "journal.db", "installed.bundle"):
        (pi.state / name).write_bytes(b"rot" * 999)
    pi.put("bin/timedatectl", "#!/bin/sh\necho no\n")
    assert troubles(pi) == {
        **dict.fromkeys(("camera", "rules", "journal", "bundle"), "fail"),
        **dict.fromkeys(("pins", "relay pin", "clock", "file modes"), "warn"),
    }
    assert (pi.state / "journal.db").read_bytes() == b"rot" * 999


def test_a_picamera2_for_another_numpy_is_named(pi, monkeypatch):
    broken = pi.put("old/picamera2.py", "raise ValueError('numpy.dtype size changed')")
    monkeypatch.setenv("PYTHONPATH", str(broken.parent))
    assert "built for another NumPy" in report(pi)["picamera2"].finding


def test_a_killed_door_a_demo_bundle_and_one_bad_copy_of_the_rules(pi):
    pi.configure(f"[relay]\npin = 17\nactive_high = true\n{MISTYPED_CAMERA}")
    hollow_bundle(pi.state / "installed.bundle", demo=True)
    RulesStore(Places.of(pi.state)).rewrite(Rules(generation=1))
    pi.put("state/rules.b", "rot")
    pi.put("state/relay.json", "")
    checks = report(pi)
    assert "may still be on" in checks["pins"].finding
    assert "demo" in checks["real pins"].finding
    assert "lacks detector.onnx" in checks["bundle"].finding
    assert checks["rules"].result == "warn"
    assert "hunter2" not in str(checks)


def test_devices_are_left_to_a_door_that_does_not_answer(pi):
    pi.wire(parts=MISTYPED_CAMERA)
    with own_state(pi.state):
        held = report(pi)
    pi.put("active", "")
    for checks in (held, report(pi)):
        assert checks["door"].result == "fail"
        assert all("not checked" in checks[name].finding for name in ("camera", "pins"))


def test_a_closed_directory_asks_for_sudo_and_fails_nothing(pi):
    pi.configure(MISTYPED_CAMERA)
    # Root may read anything, so it gives that up.
    drop = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    command = [*drop, sys.executable, "-m", "edge", "doctor", "--state", pi.state]
    pi.state.chmod(0)
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    pi.state.chmod(0o700)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    for name in ("rules", "journal", "bundle", "speed", "file modes"):
        assert f"warn  {name:11}  not checked: this user may not" in result.stdout


def test_broken_settings_fail_the_command(pi):
    pi.configure("[relay]\npinn = 17\n")
    process = pi.python("-m", "edge", "doctor", "--state", pi.state)
    assert "\nFAIL  settings" in process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == 1


@pytest.mark.parametrize(
    ("model", "active_high", "watchdog", "throttled", "results"),
    [
        ("4 Model B", True, "1min", "0x0", ["ok", "ok", "ok", "ok"]),
        ("5 Model B", False, "0", "0x50005", ["fail", "warn", "warn", "fail"]),
        ("Zero 2 W", True, "1min", "0x80000", ["ok", "ok", "ok", "warn"]),
    ],
)
def test_the_boards_own_settings(pi, model, active_high, watchdog, throttled, results):
    pi.configure(f"[relay]\npin = 17\nactive_high = true\n{MISTYPED_CAMERA}")
    pi.put("state/relay.json", "")
    pi.put("proc/device-tree/model", f"Raspberry Pi {model}\0")
    pi.boot.write_text(with_relay_locked("", Wiring(17, active_high)))
    pi.put(PERSIST.format("bcm2835"), "N\n")
    pi.put(PERSIST.format("rp1"), "Y\n")
    pi.put("bin/systemctl", f"#!/bin/sh\necho {watchdog}\n")
    pi.put("bin/vcgencmd", f"#!/bin/sh\necho throttled={throttled}\n").chmod(0o755)
    checks = report(pi)
    assert [checks[n].result for n in ("boot level", "freed pins", "watchdog", "power")] == results


def test_a_board_too_slow_for_a_fresh_verdict_fails():
    results = [judge_speed(Timings(100, 100, look)).result for look in (100, 500, 900)]
    assert results == ["ok", "warn", "fail"]


def test_the_checks_load_no_heavy_library():
    program = "import sys, edge.__main__, edge.interfaces.doctor.examination; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"numpy", "cv2", "onnxruntime", "gpiozero", "tomlkit"}.isdisjoint(loaded)
