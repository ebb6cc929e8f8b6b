"""What a door takes from its hub, and what a hub takes from a joining door."""

import random
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from edge.domain.audience import SHARDS, Audience
from edge.domain.credentials import Card, Face, Factor
from edge.domain.groups import Group, hours_of
from edge.domain.people import Person, Roster, Standing
from edge.domain.rules import Rules
from edge.domain.schedule import describe, parse_schedule
from edge.domain.site.joining import propose_joining
from edge.domain.site.update import Manifest, OutdatedError, RosterIndex, renewed, updated
from edge.domain.site_records import Contact, Membership, PartRef, Stamp
from edge.system.moment import Moment
from tests.domain.bench import Bench

NOON = datetime(2027, 3, 1, 12, tzinfo=UTC)
NOW = Moment(100.0, NOON, "boot")
ANN, BOB = Person("p-a", "Ann", cards=(Card("0:1"),)), Person("p-b", "Bob", cards=(Card("0:2"),))
NEW_DOOR = Rules(membership=Membership(Contact("", b"", b"", "id", "front", b"", "")))


def sent(epoch, generation, *records, lineage=(), stale=None, **fields):
    ref = PartRef(b"", b"")
    manifest = Manifest("id", Stamp(epoch, generation), generation, ref, None, 0, None, {})
    index = RosterIndex({}, [], [], None, stale, lineage, ())
    return replace(manifest, **fields), index, range(SHARDS), records


def take(rules, message):
    return updated(rules, *message, NOW)


def admitted(rules):
    return {
        p.name
        for p in rules.people.values()
        if p.cards and not rules.refusal(p.id, Factor.CARD, NOON)
    }


def test_no_order_of_old_and_new_manifests_brings_anyone_back():
    history = [
        sent(1, 1, ANN, BOB),
        sent(1, 2, ANN),
        sent(2, 3, ANN, lineage=((1, 2),)),
        sent(2, 4, "p-a", lineage=((1, 2),)),
    ]
    chance = random.Random(1)
    for _ in range(50):
        rules, newest = NEW_DOOR, -1
        for number in chance.choices(range(len(history)), k=8):
            if number <= newest:
                with pytest.raises(OutdatedError):
                    take(rules, history[number])
            else:
                rules, newest = take(rules, history[number]), number
            assert admitted(rules) == {p.name for p in history[newest][3] if isinstance(p, Person)}


@pytest.mark.parametrize("lineage", [(), ((1, 1),)])
def test_a_hub_that_lost_changes_narrows_at_once_and_widens_only_as_approved(lineage):
    rules = take(take(NEW_DOOR, sent(1, 1, ANN, BOB)), sent(1, 2, ANN))
    barred = replace(ANN, standing=Standing.SUSPENDED)
    for generation in (1, 50):
        rules = take(rules, sent(2, generation, barred, BOB, lineage=lineage))
        assert (admitted(rules), rules.membership.held) == (set(), ("Bob: card 0:2",))
    approval = rules.membership.held_approval
    assert admitted(take(rules, sent(2, 51, ANN, BOB, approval=approval))) == set()
    rules = take(rules, sent(2, 51, barred, BOB, approval=approval))
    assert admitted(take(rules, sent(2, 52, ANN, BOB))) == {"Ann", "Bob"}


def test_a_restored_hub_ends_no_lockdown_and_revives_nobody_forgotten():
    rules = take(take(NEW_DOOR, sent(1, 1, ANN)), sent(1, 2, "p-a", lockdown=7))
    rules = take(take(rules, sent(2, 1, ANN)), sent(2, 2, ANN))
    assert (rules.lockdown, list(rules.people)) == (True, [])


def test_a_use_that_the_hub_has_not_counted_stays_spent():
    code = replace(ANN, uses_left=1)
    rules = take(NEW_DOOR, sent(1, 1, code))
    rules = replace(rules, membership=replace(rules.membership, uses={"p-a": 1}))
    assert admitted(take(rules, sent(1, 2, code))) == set()
    assert admitted(take(rules, sent(1, 2, code, uses_counted={"p-a": 1}))) == {"Ann"}


def test_a_stale_copy_admits_nobody_and_the_way_out_works():
    bench = Bench()
    bench.start(updated(NEW_DOOR, *sent(1, 1, ANN, stale=60), bench.now))
    bench.wait(61)
    bench.door.adopt(updated(bench.door.rules, *sent(1, 2, ANN, stale=60), bench.now), bench.now)
    bench.show("0:1")
    assert (bench.released, bench.last("deny").reason) == (False, "no word from the hub")
    bench.press("exit_button")
    assert bench.released
    bench.door.adopt(renewed(bench.door.rules, bench.now), bench.now)
    bench.show("0:1")
    assert bench.last("unlock").person == "Ann"


def test_a_groups_hours_count_only_at_its_doors():
    days, nights = parse_schedule("mon 08:00-18:00"), parse_schedule("mon 20:00-23:00")
    groups = {"a": Group("a", "A", days, ("Front",)), "b": Group("b", "B", nights, ("back",))}
    person = replace(ANN, groups=("a", "b"))

    def hours(door, everyone=False):
        seen = Audience.of(door, groups, everyone=everyone).admit(person, groups)
        return seen and describe(hours_of(seen, groups))

    assert (hours("front"), hours("back"), hours("side")) == (
        describe(days),
        describe(nights),
        None,
    )
    assert hours("side", everyone=True) == describe(days + nights)


def test_joining_gives_nobody_another_door_and_revives_no_card():
    hub = Rules(people=Roster([ANN]), withdrawn=frozenset({"0:2"}))
    other_ann = Person("p-a", "Ann", cards=(Card("0:3"),), face=Face("f"))
    same = Person("p-c", "Annie", cards=ANN.cards, standing=Standing.SUSPENDED)
    door = Rules(people=Roster([other_ann, BOB, same]))
    rules, notes, barred = propose_joining(hub, door, "back", "g", lambda face: False)

    def cards_at(name, everyone):
        audience = Audience.of(name, rules.groups, everyone=everyone)
        return {
            c.number
            for p in rules.people.values()
            if audience.admit(p, rules.groups)
            for c in p.cards
        }

    assert (cards_at("front", True), cards_at("back", False), barred) == ({"0:1"}, {"0:3"}, ["p-a"])
    assert "Bob: loses card 0:2, which the site has withdrawn" in notes
    assert any("face added again" in note for note in notes)
