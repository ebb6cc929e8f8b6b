"""`python -m edge.interfaces.installer.repack FOLDER` makes a wheel of the installed facelatch.

The file or the repository that it came from may be gone, changed, or closed to root. This uses the
standard library alone.
"""

import sys
import zipfile
from importlib.metadata import distribution
from pathlib import Path, PurePath

_ADDED_BY_INSTALLERS = ("INSTALLER", "REQUESTED", "direct_url.json")


def repack(folder: Path) -> None:
    installed = distribution("facelatch")
    members = list(filter(_came_in_wheel, installed.files or ()))
    path = folder / f"facelatch-{installed.version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w", strict_timestamps=False) as wheel:
        for member in members:
            wheel.write(str(member.locate()), member)


def _came_in_wheel(path: PurePath) -> bool:
    is_command = path.parts[0] == ".."
    return not (is_command or path.suffix == ".pyc" or path.name in _ADDED_BY_INSTALLERS)


if __name__ == "__main__":
    repack(Path(sys.argv[1]))
