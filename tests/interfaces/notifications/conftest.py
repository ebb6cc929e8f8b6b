import pytest

from edge.service.sender import Sender
from tests.interfaces.notifications.receiver import receiving
from tests.interfaces.web.in_process import in_process


@pytest.fixture(scope="session")
def sender():
    """One process for all tests, because Apprise takes a second to load."""
    return Sender()


@pytest.fixture
def receiver():
    with receiving() as server:
        yield server


@pytest.fixture
def door(tmp_path, sender):
    with in_process(tmp_path) as door:
        door.context.outbox.sender = sender
        yield door
        door.context.outbox.adopt([])
