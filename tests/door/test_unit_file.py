import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from edge.config import Config, RelayConfig, read_config

SYSTEMD = Path(__file__).parents[2] / "systemd"


def analyze(*arguments):
    program = shutil.which("systemd-analyze") or pytest.skip("needs Debian's systemd")
    return subprocess.run([program, *arguments], capture_output=True, text=True)


def test_the_example_settings_are_the_defaults_and_the_diagrams_wiring():
    assert read_config(SYSTEMD / "door.toml") == Config(relay=RelayConfig(17, active_high=True))


def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "facelatch.service"
    text = (SYSTEMD / unit.name).read_text()
    unit.write_text(text.replace("/opt/facelatch/bin", str(Path(sys.executable).parent)))
    result = analyze("verify", unit)
    assert result.returncode == 0, result.stderr
    assert unit.name not in result.stderr


def test_the_unit_is_confined():
    result = analyze("security", "--offline=true", "--threshold=20", SYSTEMD / "facelatch.service")
    assert result.returncode == 0, result.stdout
