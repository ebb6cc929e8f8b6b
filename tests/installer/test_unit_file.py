import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from edge.store.broker_files import broker_folder, pid_file, settings_file
from edge.system.places import SERVICE_CONFIG, SERVICE_RUNTIME, SERVICE_STATE
from edge.system.settings.config import Config, RelayConfig, read_config
from edge.system.settings.faces import FacePolicy, Liveness

SYSTEMD = Path(__file__).parents[2] / "systemd"


def analyze(*arguments):
    program = shutil.which("systemd-analyze") or pytest.skip("needs Debian's systemd")
    return subprocess.run([program, *arguments], capture_output=True, text=True)


def setting(key, unit="facelatch.service"):
    lines = (SYSTEMD / unit).read_text().splitlines()
    return " ".join(line.partition("=")[2] for line in lines if line.startswith(f"{key}=")).split()


def test_the_example_settings_are_what_setup_offers_and_the_diagrams_wiring():
    assert read_config(SYSTEMD / "door.toml") == Config(
        relay=RelayConfig(17, active_high=True), faces=FacePolicy(liveness=Liveness.BOTH)
    )


def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "facelatch.service"
    text = (SYSTEMD / unit.name).read_text()
    unit.write_text(text.replace("/opt/facelatch/bin", str(Path(sys.executable).parent)))
    result = analyze("verify", unit)
    assert result.returncode == 0, result.stderr
    assert unit.name not in result.stderr


@pytest.mark.parametrize("unit", ["facelatch.service", "facelatch-broker.service"])
def test_the_unit_is_confined(unit):
    result = analyze("security", "--offline=true", "--threshold=20", SYSTEMD / unit)
    assert result.returncode == 0, result.stdout


def test_confinement_leaves_the_camera_the_pins_and_the_clock():
    devices = {"char-gpiochip", "char-video4linux", "char-media", "char-dma_heap"}
    assert devices <= set(setting("DeviceAllow"))
    assert {"char-ttyUSB", "char-ttyACM", "char-ttyAMA"} <= set(setting("DeviceAllow"))
    assert {"video", "gpio", "dialout"} <= set(setting("SupplementaryGroups"))
    assert {"AF_UNIX", "AF_NETLINK"} <= set(setting("RestrictAddressFamilies"))
    assert "modprobe@videodev.service" in set(setting("Wants")) & set(setting("After"))
    for hides_them in ("PrivateDevices", "PrivateUsers", "ProcSubset"):
        assert not setting(hides_them)


def test_the_brokers_units_name_the_files_that_a_hub_writes():
    service, settings = "facelatch-broker.service", str(settings_file(SERVICE_STATE))
    assert setting("PathExists", "facelatch-broker.path") == [settings]
    assert setting("ExecStart", service)[-1] == settings
    assert setting("ExecStopPost", service)[-1] == str(pid_file(SERVICE_STATE))
    assert setting("BindPaths", service) == [str(broker_folder(SERVICE_STATE))]
    assert setting("User", service) == setting("User")


def test_the_unit_the_folders_and_the_program_agree():
    lines = (SYSTEMD / "facelatch.tmpfiles").read_text().splitlines()
    folders = {Path(line.split()[1]): line.split()[2:] for line in lines if line[0] == "d"}
    assert folders == {
        SERVICE_STATE: ["0700", "facelatch", "facelatch"],
        SERVICE_RUNTIME: ["0750", "facelatch", "facelatch"],
        SERVICE_CONFIG.parent: ["0750", "root", "facelatch"],
    }
    assert setting("StateDirectoryMode") == ["0700"]
    assert setting("RuntimeDirectoryMode") == ["0750"]
    assert setting("RuntimeDirectoryPreserve") == ["yes"]
    assert {str(SERVICE_STATE), str(SERVICE_CONFIG)} <= set(setting("ExecStart"))
    assert setting("ExecStopPost")[-2:] == ["edge.control.failsafe", str(SERVICE_STATE)]
