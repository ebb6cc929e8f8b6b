import grp
import os
import re
import signal
import subprocess
import tomllib
from functools import partial
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np
import pytest

from edge.control.server import serving
from edge.hardware.boot import locks_at_boot
from edge.interfaces.client.passwords import matches
from edge.interfaces.probes.filming import film
from edge.interfaces.probes.requests import Film
from edge.interfaces.setup.draft import Draft
from edge.interfaces.setup.parts import PARTS
from edge.interfaces.web.tls import fingerprint
from edge.recognition.bundle.archive import read_manifest
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.source import VideoFile
from edge.service import dispatch
from edge.service.context import Context
from edge.store.owner_password import read_owner_password
from edge.store.ownership import own_state
from edge.system.settings.config import Config, Wiring, read_config
from tests.program import facelatch, the_error
from tests.rig.board import PATIENCE, Board, wait_until

REPOSITORY = Path(__file__).parents[2]
GROUP = grp.getgrgid(os.getgid()).gr_name

# The real wizard on a pretend root. The camera's steps cost a second, so most tests leave them out.
PROGRAM = """
import sys
from pathlib import Path
from edge.hardware.host import Host
from edge.interfaces.setup import camera, liveness, lock, wizard
from edge.system.errors import FacelatchError
from edge.system.places import Places
root, config, group, pulse, *flags = sys.argv[1:]
lock.TEST_SECONDS = float(pulse)
if "camera" not in flags:
    wizard.STEPS.remove(camera.choose_camera)
    wizard.STEPS.remove(liveness.choose_liveness)
try:
    places = Places.of(Path(root, "state"), Path(config))
    wizard.set_up(places, Host(Path(root), group), mock_gpio="mock" in flags)
except FacelatchError as error:
    sys.exit(f"facelatch: {error}")
"""
SYSTEMCTL = """#!/bin/sh
cd "$FAKE_LGPIO_DIR"
[ "$1" = is-active ] && { [ -e active ] && echo active || echo inactive; exit; }
echo "$2$([ -e levels17 ] && echo -after-pins)" >> told
case $2 in stop) rm active ;; start) touch active ;; esac
"""
STRIKE = ["fail-secure", "no"]
TESTED_RELAY = ["17", "high", "yes", "yes", "yes", "yes"]
NO_PAGE_OR_BUNDLE = ["no", "no"]
THE_REST = ["none", "system", "no", *NO_PAGE_OR_BUNDLE]
PASSWORD = "correct horse"
OLD = "# Mine\n[relay]\npin = 17  # by the hinge\nactive_high = true\n"


def lines_of(*answers):
    return "".join(f"{answer}\n" for answer in answers)


class Pi(Board):
    def __init__(self, folder):
        super().__init__(folder)
        self.config = folder / "etc/facelatch/door.toml"
        self.boot = self.put("boot/firmware/config.txt", "camera_auto_detect=1\n")
        self.put("etc/systemd/system/facelatch.service", "")
        self.put("run/systemd/system/booted", "")
        self.put("bin/systemctl", SYSTEMCTL).chmod(0o755)
        self.config.parent.mkdir()
        self.environment["PATH"] = f"{folder / 'bin'}:{self.environment['PATH']}"

    def put(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)
        return self.folder / name

    def begin(self, answers, *flags, pulse=0.01):
        arguments = self.folder, self.config, GROUP, pulse, *flags
        process = self.python("-c", PROGRAM, *arguments, stdin=subprocess.PIPE)
        process.stdin.write(lines_of(*answers))
        process.stdin.flush()
        return process

    def set_up(self, answers, *flags):
        process = self.begin(answers, *flags)
        output, errors = process.communicate(timeout=PATIENCE)
        return subprocess.CompletedProcess([], process.returncode, output, errors)

    def told(self):
        return (self.folder / "told").read_text().split()


@pytest.fixture
def pi(tmp_path):
    pi = Pi(tmp_path)
    yield pi
    pi.switch_off()


@pytest.fixture
def photo(tmp_path):
    cv2.imwrite(str(tmp_path / "wall.png"), np.full((120, 160, 3), 128, np.uint8))
    return tmp_path / "wall.png"


def read_until(process, text):
    seen = ""
    while text not in seen:
        seen += (letter := process.stdout.read(1))
        assert letter, seen + process.stderr.read()
    return seen


def test_a_new_door_is_tested_saved_locked_at_boot_and_started(pi, photo):
    pi.film(photo)
    relay = ["4", "", "low", "yes", "yes", "yes", "yes"]
    parts = ["buzzer, exit-button wiegand", "", "", "", "none", "", "low"]
    rest = ["europe/paris", "y", "", PASSWORD, PASSWORD, "", "no"]
    result = pi.set_up(["", "90", "", "yes", "fail-safe", "y", *relay, *parts, *rest], "camera")
    assert result.returncode == 0, result
    assert "answer high or low" in result.stdout
    assert tomllib.loads(pi.config.read_text()) == {
        "camera": {"source": "pi", "rotation": 90, "infrared": True},
        "faces": {"liveness": "both"},
        "lock": {"kind": "fail-safe", "continuous_duty": True},
        "relay": {"pin": 4, "active_high": False},
        "exit_button": {"pin": 27, "active_when": "closed"},
        "wiegand": {"d0": 5, "d1": 6, "keypad": "none"},
        "buzzer": {"pin": 26, "active_high": False},
        "site": {"time_zone": "Europe/Paris", "battery_clock": True},
        "web": {"listen": "127.0.0.1:8080"},
    }
    assert matches(read_owner_password(pi.state), PASSWORD)
    assert pi.levels(4) == [1, 0, 1]
    assert pi.config.stat().st_mode & 0o777 == 0o640
    assert locks_at_boot(pi.boot.read_text(), Wiring(4, active_high=False))
    assert pi.told() == ["enable", "start"]
    assert not Path(re.search(r"\S+\.jpg", result.stdout)[0]).exists()


def test_a_second_run_keeps_everything_and_shows_no_address(pi, refusing_port):
    pi.config.write_text(
        f'{OLD}pulse_seconds = 5\n[camera]\nsource = "rtsp://a:hunter2@127.0.0.1:{refusing_port}/"'
        "\nrotation = 180\n[door_contact]\npin = 9\nheld_open_seconds = 99\n"
        "# Short\n[journal]\nkeep_days = 7\n"
    )
    before, lines = read_config(pi.config), pi.config.read_text().splitlines()
    pi.ground(9)
    result = pi.set_up(["rtsp//host/hunter2", "", "yes", *[""] * 15], "camera")
    assert result.returncode == 0, result
    assert "cannot open the RTSP camera" in result.stdout
    assert not re.search(r"hunter2|127\.0", result.stdout + result.stderr)
    assert read_config(pi.config) == before
    assert [line for line in pi.config.read_text().splitlines() if line in lines] == lines
    assert pi.levels() == []


@pytest.mark.parametrize("test", [["no"], ["yes", "no"], ["yes", "yes", "yes", "no"]])
def test_a_relay_that_has_not_passed_is_not_saved(pi, test):
    result = pi.set_up([*STRIKE, "17", "high", *test, "no"])
    assert "nothing was saved" in the_error(result)
    assert not pi.config.exists()
    assert "gpio" not in pi.boot.read_text()
    assert pi.levels() == {1: [], 2: [0], 4: [0, 1, 0]}[len(test)]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGHUP])
def test_a_signal_in_mid_test_locks_and_starts_the_door_again(pi, ending):
    pi.config.write_text(OLD)
    pi.put("active", "")
    process = pi.begin([*STRIKE, *TESTED_RELAY], pulse=PATIENCE)
    wait_until(lambda: pi.levels() == [0, 1])
    assert (pi.state / "relay.json").exists()
    process.send_signal(ending)
    assert process.wait(PATIENCE) == 1
    assert pi.levels() == [0, 1, 0]
    assert pi.told() == ["stop", "start-after-pins"]
    assert pi.config.read_text() == OLD


@pytest.mark.parametrize("running", [True, False])
def test_a_kill_in_mid_test_locks_and_leaves_the_service_as_it_was(pi, running):
    pi.config.write_text(OLD)
    pi.put("told", "")
    if running:
        pi.put("active", "")
    process = pi.begin([*STRIKE, *TESTED_RELAY], pulse=PATIENCE)
    wait_until(lambda: pi.levels() == [0, 1])
    os.killpg(process.pid, signal.SIGKILL)
    wait_until(lambda: pi.levels() == [0, 1, 0] and (pi.folder / "active").exists() == running)
    assert pi.told() == (["stop", "start-after-pins"] if running else [])


def test_a_service_that_cannot_be_stopped_ends_setup(pi):
    pi.put("bin/systemctl", '#!/bin/sh\n[ "$1" = is-active ] && echo active\n')
    assert "cannot stop the service" in the_error(pi.set_up([]))
    assert pi.levels() == []


@pytest.mark.parametrize(
    ("frames", "kind"),
    [
        ([f"{key:04b}" for key in (6, 5, 4, 3, 2, 1, 11)], "keys"),
        ([f"0{654321:024b}1"], "card"),
        ([f"0{1:024b}0"], None),
    ],
)
def test_it_finds_out_how_the_keypad_sends(pi, frames, kind):
    process = pi.begin([*STRIKE, *TESTED_RELAY, "wiegand", ""])
    read_until(process, "(none/keys/card)")
    for bits in frames:
        pi.send_bits(5, 6, bits)
    read_until(process, "It sends" if kind else "That was a card")
    process.communicate(lines_of("", *THE_REST[1:]), timeout=PATIENCE)
    assert read_config(pi.config).wiegand.keypad == kind


def test_wrong_answers_get_one_line_and_the_end_of_input_saves_nothing(pi):
    pi.config.write_text(OLD)
    relay = ["x", "40", "2", "high", "17", "high", "no"]
    parts = ["toaster", "lamp", "17", "1 2", "", ""]
    result = pi.set_up(["fail", *STRIKE, *relay, *parts, "Mars/Olympus", "../x", "UTC"])
    assert "nothing was saved" in the_error(result)
    indented = groupby(result.stdout.splitlines(), key=lambda line: line.startswith("  "))
    complaints = [list(lines) for is_complaint, lines in indented if is_complaint]
    assert [len(lines) for lines in complaints] == [1] * 9
    assert "`relay.pin` and `lamp.pin` are both GPIO 17" in result.stdout
    assert pi.config.read_text() == OLD


def test_a_switch_is_shown_live_and_can_be_reversed_and_pins_swapped(pi):
    pi.config.write_text(f"{OLD}[fire]\npin = 23\n[lamp]\npin = 12\n")
    process = pi.begin([*STRIKE, "", "", "no", "", "12"])
    assert "[yes]" not in read_until(process, "other pin):").partition("open, which means: fire")[2]
    pi.ground(12)
    read_until(process, "GPIO 12 is closed, which means: no fire")
    process.communicate("reverse\nyes\n23\n\n\n\n\n\n", timeout=PATIENCE)
    config = read_config(pi.config)
    assert (config.fire.pin, config.fire.active_when, config.lamp.pin) == (12, "closed", 23)


def test_the_command_on_simulated_pins(tmp_path, photo):
    parts = ["tamper", "", "", "", ""]
    answers = lines_of(photo, "", "t", "", *STRIKE, *TESTED_RELAY, *parts, *NO_PAGE_OR_BUNDLE)
    result = facelatch("setup", "--state", tmp_path / "new", "--mock-gpio", input=answers)
    assert result.returncode == 0, result
    assert read_config(tmp_path / "new/door.toml").pins() == {"relay.pin": 17, "tamper.pin": 24}
    assert read_config(tmp_path / "new/door.toml").faces.liveness == "turn"
    assert (tmp_path / "new/door.toml").stat().st_mode & 0o777 == 0o600


def set_up_page(pi, *answers, options=()):
    arguments = "setup", "--page", "--mock-gpio", "--state", pi.state, *options
    return facelatch(*arguments, input=lines_of(*answers))


def test_a_pi_and_a_phone_are_enough(pi, shared):
    passwords = ["short", "short", PASSWORD, "another one", PASSWORD, PASSWORD]
    result = set_up_page(pi, *passwords, "yes", "", options=["--models", shared / "models"])
    assert result.returncode == 0, result
    assert "differ" in result.stdout
    assert PASSWORD not in result.stdout + result.stderr
    web = read_config(pi.places.config).web
    assert (web.listen, web.uses_tls) == ("0.0.0.0:8080", True)
    assert ".local:8080/" in result.stdout
    assert fingerprint(pi.places, web) in result.stdout
    assert read_manifest(pi.places.bundle).people == ()
    assert {path.stat().st_mode & 0o777 for path in pi.state.glob("page-*")} == {0o600}

    assert fingerprint(pi.places, web) in set_up_page(pi, "", "").stdout
    assert "http://127.0.0.1:8080/" in set_up_page(pi, "", "no").stdout
    assert matches(read_owner_password(pi.state), PASSWORD)


def test_an_unfinished_setup_leaves_no_password_certificate_or_bundle(pi):
    no_models = ["--models", pi.folder / "nowhere"]
    result = set_up_page(pi, PASSWORD, PASSWORD, "yes", "yes", options=no_models)
    assert "That failed" in result.stdout
    assert "nothing was saved" in the_error(result)
    assert list(pi.state.iterdir()) == []


def test_the_password_alone_is_reset_while_the_door_runs(pi):
    pi.state.mkdir()
    door = Context(pi.places, pi.places.read_config())
    with own_state(pi.state), serving(pi.places.socket, partial(dispatch.answer, door)):
        answers = lines_of(PASSWORD, PASSWORD)
        result = facelatch("setup", "--password", "--state", pi.state, input=answers)
    assert result.returncode == 0, result
    assert matches(read_owner_password(pi.state), PASSWORD)
    assert not pi.places.config.exists()


def test_a_simulated_test_never_sets_up_the_service(pi):
    assert "simulated" in the_error(pi.set_up([*STRIKE, *TESTED_RELAY, *THE_REST], "mock"))
    assert not pi.config.exists()


def test_another_file_leaves_the_services_boot_level_alone(pi):
    pi.config = pi.folder / "spare.toml"
    pi.put("active", "")
    assert pi.set_up([*STRIKE, *TESTED_RELAY, *THE_REST]).returncode == 0
    assert "gpio" not in pi.boot.read_text()
    assert pi.told() == ["stop", "start-after-pins"]


@pytest.mark.parametrize("lamp", ["[lamp]\npin = 12\n", "lamp = {pin = 12}\n", "lamp.pin = 12\n"])
def test_removing_a_part_keeps_the_comments_after_it(tmp_path, lamp):
    (tmp_path / "door.toml").write_text(f"{lamp}# Short\n[journal]\nkeep_days = 7\n")
    draft = Draft(tmp_path / "door.toml")
    draft.remove("lamp")
    assert draft.text == "# Short\n[journal]\nkeep_days = 7\n"


@pytest.mark.parametrize("rotation", [90, 180])
def test_a_face_shows_which_way_is_up(tmp_path, orl_household, monkeypatch, rotation):
    monkeypatch.setattr("edge.interfaces.probes.filming._FRAMES", 1)
    upright = next(read_frames(orl_household.resident_clip)).pixels
    cv2.imwrite(str(tmp_path / "turned.png"), np.rot90(upright, rotation // 90))
    source = VideoFile(os.fsencode(tmp_path / "turned.png"))
    request = Film(source, encoded_bundle_path=os.fsencode(orl_household.bundle))
    assert film(request).upright == rotation


def test_the_example_the_wiring_page_and_setup_share_one_pin_plan(tmp_path):
    example = (REPOSITORY / "systemd/door.toml").read_text()
    (tmp_path / "all.toml").write_text(re.sub(r"(?m)^#(?=\S)", "", example))
    # A smart lock excludes the relay, so its lines are indented and stay comments in that file.
    assert set(tomllib.loads(re.sub(r"(?m)^#(?=\S)|^#   ", "", example))) == set(
        Config.__struct_fields__
    )
    plan = {f"{n}.{key}": pin for n, part in PARTS.items() for key, pin in part[0].items()}
    assert read_config(tmp_path / "all.toml").pins() == plan | {"relay.pin": 17}
    page = (REPOSITORY / "docs/wiring.md").read_text()
    rows = re.findall(r"\| `(\w+\.\w+)` \| (\d+) \|", page)
    assert {key: int(pin) for key, pin in rows} == plan | {"relay.pin": 17}
