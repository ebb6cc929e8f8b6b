"""Generated PINs, and counting the uses of whoever has a limited number."""

from msgspec.structs import replace

from edge.domain import codes, edits
from edge.domain.changes import DOOR_ITSELF
from edge.domain.people import USED_UP
from edge.domain.rules import Rules
from edge.service.context import Caller, Context
from edge.service.listings import listings
from edge.service.live_rules import UnsavedError
from edge.service.messages.people import EditPerson, IssuedPin, IssuePin
from edge.service.people import plan_edit
from edge.system.errors import FacelatchError

_DIGITS = 8
_DIGITS_IN_A_CARD = 7  # for a keypad that sends a PIN as a 26-bit card


def issue_pin(door: Context, caller: Caller, request: IssuePin) -> IssuedPin:
    reader, wanted = door.config.wiegand, request.edit
    if wanted.pin is not None:
        raise FacelatchError("a PIN is either generated or given, not both.")
    pin = codes.random_pin(_DIGITS_IN_A_CARD if reader and reader.keypad == "card" else _DIGITS)
    asked = EditPerson(
        request.name, replace(wanted, pin=pin), request.new, request.seen, request.namesake
    )
    edit = plan_edit(door, caller, asked)
    is_code = request.new and bool(wanted.uses or wanted.ends) and not wanted.add_cards

    def apply(rules: Rules) -> Rules:
        rules = edit.apply(rules)
        if not is_code:
            return rules
        code = replace(rules.people[edit.person_id], is_code=True)
        if code.has_expired(door.clock.time(), door.clock.zone):
            raise FacelatchError("that code's end is in the past, so it could never be used.")
        return edits.with_people(rules, [code])

    rules = door.commit(caller.actor, edit.action, apply, edit.person_id)
    return IssuedPin(listings(door, rules, [rules.people[edit.person_id]])[0], pin)


def count_use(door: Context, person_id: str) -> str | None:
    """Why the door must stay shut, or None once the use is on the disk."""
    try:
        door.live.change(
            DOOR_ITSELF, "one use", lambda r: codes.used_once(r, person_id, door.clock.time())
        )
    except UnsavedError:
        return "the use could not be saved"
    except FacelatchError:
        return USED_UP
    return None


def tidy_codes(door: Context) -> None:
    """Call it only while the time is known."""

    def tidied(rules: Rules) -> Rules:
        keep = door.config.journal.keep_days * 86_400
        return codes.tidied(rules, door.clock.time(), door.clock.zone, keep)

    rules = door.rules
    if not (door.live.trouble or rules.membership) and tidied(rules) is not rules:
        door.live.change(DOOR_ITSELF, "codes expired", tidied)
