import shutil

import pytest

from tests.program import facelatch


@pytest.mark.skipif(not shutil.which("nats-server"), reason="needs Debian's nats-server")
def test_one_command_shows_a_hub_and_two_doors():
    done = facelatch("site", "demo")
    assert done.returncode == 0, done.stderr
    assert "workshop: may still admit Member-1" in done.stdout
    assert "revoked" in done.stdout.partition("catches up")[2]
    assert "at front: command" in done.stdout
