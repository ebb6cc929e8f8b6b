import getpass

import pytest

from edge.domain.door.alarms import Trouble
from edge.domain.edits import Edit
from edge.domain.events import Alarm, Change, Clear, Deny, Fault, Unlock
from edge.domain.names import FORGOTTEN
from edge.interfaces.journal_wording import in_words
from edge.store.entries import Entry

PAGE = f"page as {getpass.getuser()}"
EDIT = Edit(schedule="mon-fri,hol 08:00-18:00", ends="2027-03-04T17:30", pin="731942")


def worded(event):
    """An answer has names where the disk has ids, so the events here give names as ids."""
    return in_words(Entry.of(event, 0, True, None))


@pytest.mark.parametrize(
    ("event", "text"),
    [
        (Unlock("command", by=PAGE), "Opened remotely. On the page."),
        (Unlock("command", by="api as Tills"), "Opened remotely. By Tills, through the API."),
        (Unlock("face+pin", score=5.2, person_id="Ann"), "Opened for Ann. By face and PIN."),
        (
            Deny("no match", score=1.8, nearest_id="Ann"),
            "Refused. Face not recognised. The closest face is that of Ann.",
        ),
        (
            Deny("spoof", by="depth check"),
            "Refused. Looked like a photo or a screen. The face looked flat.",
        ),
        (Deny("unknown card 1:2"), "Refused. Unknown card 1:2."),
        (Clear("forced open"), "Cleared: Door forced open."),
        (
            Change(f"added, {EDIT}", PAGE, person_id="Ann"),
            "Added Ann. Hours: Mon\N{EN DASH}Fri, Holidays 08:00\N{EN DASH}18:00, "
            "until 4 Mar 2027, 17:30, new PIN. On the page.",
        ),
        (Change("suspended (1,200 chosen)", "pi"), "Suspended 1,200 people. By pi, on the device."),
        (Change("forgotten", PAGE, person_id=FORGOTTEN), "Erased a person. On the page."),
        (Change("holidays -2027-12-25", PAGE), "Holiday on 25 Dec 2027 removed. On the page."),
    ],
)
def test_an_entry_reads_as_sentences(event, text):
    assert str(worded(event)) == text


def test_advice_for_a_terminal_is_kept_apart():
    cause = "it is sideways. Set `camera.rotation = 90`."
    for words in map(worded, [Fault(cause), Alarm(Trouble.CAMERA, cause)]):
        assert ("`" in str(words), words.technical) == (False, cause)
