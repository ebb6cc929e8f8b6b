"""`python -m benchmarks.site [revocation | joining | memory | faults [COUNT]]`.

`faults` makes network namespaces, and so needs root.
"""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.site import faults, speed

_PARTS = {
    "revocation": speed.revocation,
    "joining": speed.joining,
    "memory": speed.memory,
    "faults": faults.run,
}

if __name__ == "__main__":
    for name in sys.argv[1:2] or _PARTS:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            _PARTS[name](folder, stack, *map(int, sys.argv[2:]))
