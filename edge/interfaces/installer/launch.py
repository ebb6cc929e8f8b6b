"""`facelatch-installer`. It must start in an environment that has none of the libraries."""

import os
import sys

from edge.system.shipped import SHIPPED


def main() -> None:
    if sys.platform != "linux":
        sys.exit("facelatch: the service needs Raspberry Pi OS or Debian. Here, use: facelatch run")
    script = SHIPPED / "systemd/install.sh"
    environment = os.environ | {"FACELATCH_PYTHON": sys.executable}
    os.execve("/bin/bash", ["bash", str(script), *sys.argv[1:]], environment)
