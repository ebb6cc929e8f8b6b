"""What needs no root. systemd/trial/ runs the whole installer."""

import subprocess
from pathlib import Path

import pytest

from tests.program import the_error

REPOSITORY = Path(__file__).parents[2]


def call(script):
    """Reading install.sh with `source` defines its functions and runs none."""
    command = ["bash", "-c", f'source "$1"; {script}', "-", REPOSITORY / "systemd/install.sh"]
    return subprocess.run(command, capture_output=True, text=True)


def check_system(folder, name, bits):
    (folder / "os-release").write_text(f'NAME="Debian GNU/Linux"\nVERSION_CODENAME={name}\n')
    return call(f"getconf() {{ echo {bits}; }}; check_system '{folder}/os-release'")


@pytest.mark.parametrize("name", ["bookworm", "trixie", '"trixie"'])
def test_both_releases_are_accepted(tmp_path, name):
    assert check_system(tmp_path, name, 64).returncode == 0


@pytest.mark.parametrize(
    ("name", "bits", "cause"),
    [("bookworm", 32, "32-bit"), ("bullseye", 64, "bullseye"), ("", 64, "unknown")],
)
def test_other_systems_are_refused(tmp_path, name, bits, cause):
    assert cause in the_error(check_system(tmp_path, name, bits))


def test_a_plain_user_is_told_to_use_sudo():
    assert "sudo" in the_error(call("id() { echo 1000; }; need_root"))


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("purge", "--yes"),
        ("remove", "uninstall"),
        ("upgrade", "WHEEL"),
        ("upgrade facelatch", "git URL"),  # on an index, that name may be a stranger's
        ("upgrade missing.whl", "git URL"),
        ("rollback --force", "unknown"),
    ],
)
def test_unclear_wishes_do_nothing(arguments, remedy):
    assert remedy in the_error(call(f"need_root() {{ exit 0; }}; main {arguments}"))


@pytest.mark.parametrize(("policy", "found"), [("Candidate: 0.3.31-1", True), ("", False)])
def test_the_pis_packages_are_taken_only_where_apt_has_them(policy, found):
    apt = f"apt-get() {{ true; }}; apt-cache() {{ echo '{policy}'; }}; dpkg-query() {{ false; }}"
    result = call(f'{apt}; install_pi_modules >&2; echo "${{pi_modules[*]}}"')
    assert result.stdout == ("picamera2 lgpio\n" if found else "\n")


@pytest.mark.parametrize("numpy", ["1.24.2", "2.2.4"])
def test_the_systems_numpy_stays_and_all_else_is_as_tested(numpy):
    locked = set((REPOSITORY / "requirements.lock").read_text().splitlines())
    pins = call(f"constraints {numpy}").stdout.splitlines()
    assert [pin for pin in pins if pin.startswith("numpy==")] == [f"numpy=={numpy}"]
    assert sum(pin.startswith("opencv") for pin in pins) == 1
    older = {
        "opencv-python-headless==4.10.0.84",
        "onnx==1.23.2",
        "ml-dtypes==0.5.4",
        "scipy==1.15.3",
    }
    older = older if numpy < "2" else set()
    assert set(pins) - locked == {f"numpy=={numpy}", *older}
    assert {pin.split("==")[0] for pin in pins} == {pin.split("==")[0] for pin in locked}


@pytest.mark.parametrize(
    ("kernel", "limit", "seconds"),
    [
        ("6.1.0-rpi7-rpi-v8", None, 14),
        ("6.6.51+rpt-rpi-v8", None, 14),
        ("6.12.25+rpt-rpi-2712", None, 60),
        ("6.1.0-rpi7-rpi-v8", 15, 14),
        ("6.6.51+rpt-rpi-v8", 0, 60),
    ],
)
def test_the_watchdog_gets_a_time_that_the_kernel_takes(tmp_path, kernel, limit, seconds):
    if limit is not None:
        (tmp_path / "max_timeout").write_text(f"{limit}\n")
    system = f"booted() {{ true; }}; uname() {{ echo {kernel}; }}"
    assert call(f"{system}; watchdog_seconds '{tmp_path}'").stdout == f"{seconds}\n"


def test_its_own_watchdog_file_is_corrected_and_the_systems_is_left(tmp_path):
    file = tmp_path / "watchdog.conf"
    system = r"booted() { false; }; systemd-analyze() { printf '#\nRuntimeWatchdogSec=1min'; }"
    assert call(f"{system}; arm_hardware_watchdog '{file}'").returncode == 0
    assert not file.exists()
    file.write_text("[Manager]\nRuntimeWatchdogSec=1min\n")
    assert "14 s" in call(f"{system}; arm_hardware_watchdog '{file}'").stdout
    assert file.read_text().endswith("\nRuntimeWatchdogSec=14\n")
