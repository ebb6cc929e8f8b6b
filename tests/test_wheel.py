"""The wheel, in an environment of its own, away from the checkout. Needs a package index."""

import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.program import lay_out, the_error

ROOT = Path(__file__).resolve().parents[1]


def test_the_base_install_runs_the_door_and_the_extra_trains(tmp_path, orl_household, orl, models):
    def run(*command, check=True):
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert not check or result.returncode == 0, result.stderr
        return result

    pip = sys.executable, "-m", "pip"
    run(*pip, "wheel", "--no-deps", ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", "env")
    [wheel] = tmp_path.glob("*.whl")
    install = *pip, "--python", "env", "install", "--no-compile", "-c", ROOT / "requirements.lock"
    program = tmp_path / "env/bin/facelatch"
    door = "--camera", orl_household.resident_clip, "--mock-gpio", "--state", "state", "--json"
    photos = lay_out(tmp_path, {"Zoe": orl[0][:5]})
    train = program, "train", photos, "-o", "new.bundle", "--models", models, "--liveness", "off"

    run(*install, wheel)
    assert '"unlock"' in run(program, "run", orl_household.bundle, *door).stdout
    assert "# Installing" in run(program, "manual", "install").stdout
    assert "rollback" in run(f"{program}-installer", "--help").stdout
    (tmp_path / "again").mkdir()
    run(program.with_name("python"), "-m", "edge.interfaces.installer.repack", "again")
    with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(tmp_path / "again" / wheel.name) as new:
        assert sorted(new.namelist()) == sorted(old.namelist())
        assert "edge/shipped/requirements.lock" in new.namelist()

    cause, _, remedy = the_error(run(*train, check=False)).partition("Run: ")
    assert "`train` extra" in cause
    libraries = shlex.split(remedy.partition(" -m pip install ")[2])
    assert not any("facelatch" in library for library in libraries)
    run(*install, *libraries)
    run(*train)
    assert '"Zoe"' in run(program, "run", "new.bundle", *door).stdout
