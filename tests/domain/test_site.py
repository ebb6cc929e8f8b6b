"""What a door takes from its hub, and what a hub takes from a joining door."""

import random
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from edge.domain.audience import SHARDS, Audience
from edge.domain.codes import used_once
from edge.domain.credentials import Card, Face, Factor
from edge.domain.group_edits import with_group, without_group
from edge.domain.groups import Group, hours_of
from edge.domain.imports.backup import propose_backup
from edge.domain.people import Person, Roster, Standing
from edge.domain.rules import Rules
from edge.domain.schedule import NEVER, parse_schedule
from edge.domain.site.hub_edits import with_doors, without_doors
from edge.domain.site.joining import propose_joining
from edge.domain.site.update import Manifest, OutdatedError, RosterIndex, renewed, updated
from edge.domain.site_records import Contact, Hub, Membership, PartRef, SiteDoor, Stamp
from edge.system.errors import FacelatchError
from edge.system.moment import Moment
from tests.domain.bench import Bench

NOON = datetime(2027, 3, 1, 12, tzinfo=UTC)
NOW = Moment(100.0, NOON, "boot")
ANN, BOB = Person("p-a", "Ann", cards=(Card("0:1"),)), Person("p-b", "Bob", cards=(Card("0:2"),))
NEW_DOOR = Rules(membership=Membership(Contact("", b"", b"", "id", "front", b"", "")))

DAYS, NIGHTS = parse_schedule("mon 08:00-18:00"), parse_schedule("mon 20:00-23:00")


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


def hub_with(*groups):
    hub = Hub("hub", "", "", None, {"id": SiteDoor("id", "back", b"", "")})
    ann = replace(ANN, groups=tuple(group.id for group in groups))
    return Rules(people=Roster([ann]), groups={group.id: group for group in groups}, hub=hub)


def hours_at(hub, door, everyone=False, person="p-a"):
    seen = Audience.of(door, hub.groups, everyone=everyone).admit(hub.people[person], hub.groups)
    return hours_of(seen, hub.groups) if seen else NEVER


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
    assert (rules.lockdown, list(rules.people), rules.membership.kept_out) == (True, [], ("p-a",))


def test_a_restored_hub_brings_nobody_back_to_a_door_that_was_left_empty():
    rules = take(take(NEW_DOOR, sent(1, 1, ANN)), sent(1, 2))
    assert admitted(take(rules, sent(2, 1, ANN))) == set()


def test_a_restored_hub_lifts_no_limit_on_staleness():
    rules = take(NEW_DOOR, sent(1, 2, ANN, stale=60))
    assert [take(rules, sent(2, 1, ANN, stale=s)).lease.seconds for s in (None, 90, 30)] == [
        60,
        60,
        30,
    ]


def test_a_restored_hub_can_end_its_own_lockdown_while_changes_are_held():
    rules = take(take(NEW_DOOR, sent(1, 2, ANN)), sent(2, 1, ANN, BOB, lockdown=7))
    assert (rules.lockdown, take(rules, sent(2, 2, ANN, BOB)).lockdown) == (True, False)


def test_a_restored_hubs_earlier_model_waits_for_approval():
    old, new = PartRef(b"old", b""), PartRef(b"new", b"")
    rules = take(take(NEW_DOOR, sent(1, 2, ANN, faces=new, model="new")), sent(2, 1, ANN))
    trusting = take(rules, sent(2, 2, ANN, faces=new, model="new"))
    assert take(trusting, sent(2, 3, ANN, faces=old, model="old")).membership.faces == old
    for serial in (2, 3):
        rules = take(rules, sent(2, serial, ANN, faces=old, model="old"))
        assert rules.membership.faces == new
    approved = sent(2, 4, ANN, faces=old, model="old", approval=rules.membership.held_approval)
    assert take(rules, approved).membership.faces == old


def test_an_approval_does_not_outlast_a_restore():
    hub = Hub("hub", "", "", None, {"id": SiteDoor("id", "back", b"", "", approval="yes")}, epoch=1)
    assert hub.with_epoch_closed(5).doors["id"].approval is None


def test_a_door_that_lost_count_of_a_code_goes_on_from_the_hubs_count():
    rules = take(NEW_DOOR, sent(1, 1, replace(ANN, uses_left=1), uses_counted={"p-a": 2}))
    assert used_once(rules, "p-a", 0).membership.uses == {"p-a": 3}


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
    hub = hub_with(Group("a", "A", DAYS, ("Front",)), Group("b", "B", NIGHTS, ("back",)))
    assert [hours_at(hub, door) for door in ("front", "back", "side")] == [DAYS, NIGHTS, NEVER]
    assert hours_at(hub, "side", everyone=True) == DAYS + NIGHTS


def test_a_group_that_loses_its_last_door_gives_its_hours_at_no_other():
    back = Group("b", "B", NIGHTS, ("back",))
    hub = hub_with(Group("a", "A", DAYS, ("front",)), back)
    for after in (with_group(hub, back.with_doors(())), without_doors(hub, ["id"])):
        assert (hours_at(after, "front"), hours_at(after, "back")) == (DAYS, NEVER)


def test_naming_a_door_lifts_no_limit_at_another():
    students = Group("b", "Students", DAYS)
    hub = hub_with(Group("a", "All", None, ("front",)), students)
    with pytest.raises(FacelatchError, match="Ann use front at any hour"):
        with_group(hub, students.with_doors(["back"]))
    assert hours_at(with_group(hub, students.with_doors(["back", "front"])), "front") == DAYS


def test_leaving_a_group_lifts_no_limit_at_a_door_that_they_keep():
    days = Group("a", "A", DAYS, ("front",))
    hub = hub_with(days, Group("b", "B", NIGHTS, ("back",)), Group("c", "C", None, ("front",)))
    hub = without_group(hub, days)
    assert (hours_at(hub, "front"), hours_at(hub, "back")) == (NEVER, NIGHTS)


def test_a_door_that_was_restored_admits_nobody_until_it_has_a_manifest():
    rules = propose_backup(Rules(), take(NEW_DOOR, sent(1, 2, ANN)), bool)
    assert rules.is_stale(NOW)
    with pytest.raises(OutdatedError):
        take(rules, sent(1, 1, ANN, BOB))
    assert not take(rules, sent(1, 2, ANN)).is_stale(NOW)


def test_a_hub_is_restored_without_its_invitations():
    backup = with_doors(hub_with(), [SiteDoor("used", "side", b"", "", invited_until=1e10)])
    assert list(propose_backup(Rules(), backup, bool).hub.doors) == ["id"]


def test_someone_whom_the_site_knows_brings_their_hours_to_a_joining_door():
    hub = hub_with(Group("a", "A", DAYS, ("front",)))
    plan = propose_joining(hub, Rules(people=Roster([ANN, BOB])), "back", "g", bool)
    assert (hours_at(plan.rules, "back"), plan.needs_approval) == (DAYS, True)
    assert hours_at(plan.rules, "back", person="p-b") is None


def test_joining_needs_approval_to_merge_namesakes_but_not_to_keep_people():
    trained = Rules(people=Roster([Person("p-a", "Ann", face=Face("f", label="Ann"))]))
    assert propose_joining(trained, trained, "back", "g", bool).needs_approval
    assert not propose_joining(trained, trained, "back", "g", bool, {"f"}).needs_approval
    assert not propose_joining(Rules(), trained, "back", "g", bool).needs_approval


def test_forgetting_reaches_what_a_door_has_under_an_id_from_before_it_joined():
    door = Rules(people=Roster([replace(ANN, id="p-old")]))
    plan = propose_joining(Rules(people=Roster([ANN])), door, "back", "g", bool)
    door = replace(door, membership=replace(NEW_DOOR.membership, former_ids=plan.former_ids))
    door = take(take(door, sent(1, 1, ANN)), sent(1, 2, "p-a"))
    assert door.erasing.keys() == door.forgotten == {"p-a", "p-old"}


def test_joining_gives_nobody_another_door_and_revives_no_card():
    hub = Rules(people=Roster([ANN]), withdrawn=frozenset({"0:2"}))
    other_ann = Person("p-a", "Ann", cards=(Card("0:3"),), face=Face("f"))
    same = Person("p-c", "Annie", cards=ANN.cards, standing=Standing.SUSPENDED)
    door = Rules(people=Roster([other_ann, BOB, same]))
    rules, notes, barred, *_ = propose_joining(hub, door, "back", "g", lambda face: False)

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
