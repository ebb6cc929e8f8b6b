"""The page shows what a smart lock says, and not what the door wants of it."""

from msgspec.structs import replace

from edge.domain.bolt import BoltState
from tests.interfaces.web.in_process import in_process


def test_each_state_of_the_bolt_is_the_headline(tmp_path):
    headlines = ["Locked", "Unlocked", "Jammed", "No word from the lock"]
    with in_process(tmp_path) as door:
        door.add_administrator("Ann", "viewer")
        browser = door.browser_of("Ann")
        for bolt, headline in zip(BoltState, headlines, strict=True):
            door.context.link.complete = lambda status, bolt=bolt: replace(
                status, released=bolt is not BoltState.UNLOCKED, bolt=bolt
            )
            assert f"<h1>{headline}</h1>" in browser.get("/now").text
