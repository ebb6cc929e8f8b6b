"""Taking a card from the door's reader."""

import time
from contextlib import suppress

from msgspec.structs import replace

from edge.domain.door.alarms import Trouble
from edge.domain.errors import NotRunningError
from edge.service import people
from edge.service.context import Caller, Context
from edge.service.messages.cards import AddCardFromReader, CancelCardWait, ReadCard
from edge.service.messages.people import EditPerson
from edge.system.errors import FacelatchError


def read_card(door: Context, caller: Caller, request: ReadCard) -> str:
    config = door.config
    if not config.has_reader:
        raise FacelatchError("this door has no card reader. Type the card's number.")
    wait, alarms = door.link.card_wait(), door.link.alarms()
    trouble = alarms.get(Trouble.READER_TAMPER) or alarms.get(Trouble.READER)
    if trouble and not config.wiegand:
        raise FacelatchError(trouble)
    return str(wait.next_card(caller.issued + request.seconds - time.monotonic()))


def add_card(door: Context, caller: Caller, request: AddCardFromReader) -> people.People:
    edit = EditPerson(request.name, request.edit, request.new, request.seen, request.namesake)
    plan = people.plan_edit(door, caller, edit)
    plan.apply(door.rules)  # a mistake comes out now, and not after the walk to the reader
    cards = (*request.edit.add_cards, read_card(door, caller, request))
    name = request.name if request.new else plan.person_id  # a name may change hands meanwhile
    edit = replace(edit, name=name, edit=replace(request.edit, add_cards=cards))
    return people.edit_person(door, caller, edit)


def cancel_wait(door: Context, caller: Caller, request: CancelCardWait) -> None:
    with suppress(NotRunningError):  # then nothing is waiting
        door.link.card_wait().cancel()
