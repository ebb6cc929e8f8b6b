"""What bundles and backups may change, case by case and over random histories."""

import itertools
import random
from contextlib import suppress
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from msgspec.structs import replace

from edge.domain import edits
from edge.domain.codes import tidied, used_once
from edge.domain.credentials import Factor, Pin, hash_pin
from edge.domain.group_edits import with_group, without_group
from edge.domain.groups import Group
from edge.domain.imports.backup import propose_backup
from edge.domain.imports.bundle import propose_bundle
from edge.domain.imports.review import APPROVE_ALL, ModelChange, review
from edge.domain.names import new_face_id, new_person_id
from edge.domain.people import AuthMode, Person, Standing
from edge.domain.rules import Rules
from edge.domain.schedule import covers, parse_hours, parse_schedule
from edge.system.errors import FacelatchError
from tests.rig.people import add, edit, forget, installed, rename, saved, stand

MONDAY = datetime(2027, 3, 1, 12, tzinfo=ZoneInfo("UTC"))


def refusal(rules, name="Ann"):
    return rules.refusal(rules.people.find(name).id, Factor.FACE, MONDAY)


def names(rules):
    return sorted(person.name for person in rules.people.values())


def reviewed(rules, backup, approval=None):
    return review(rules, propose_backup(rules, backup, lambda face_id: True), approval)


def restored(rules, backup, approval=APPROVE_ALL):
    return saved(reviewed(rules, backup, approval)[0])


def with_holidays(rules, *days):
    return saved(replace(rules, holidays=frozenset(days), calendar_version=rules.next_version))


@pytest.fixture
def rules():
    return installed(Rules(), ["Ann", "Bob"])


class TestBundles:
    def test_only_the_first_bundles_faces_are_allowed(self, rules):
        rules = installed(stand(rules, Standing.REVOKED), ["Ann", "Anne", "Bob"], training="two")
        refusals = [refusal(rules, name) for name in ("Ann", "Anne", "Bob")]
        assert refusals == ["revoked", "waiting for approval", None]
        assert refusal(stand(rules, Standing.ALLOWED, "Anne"), "Anne") is None

    def test_a_bundle_of_no_one_does_not_count_as_the_first(self):
        assert refusal(installed(installed(Rules(), []), ["Ann"])) is None

    def test_one_approval_covers_all_the_new_faces_and_no_revocation(self, rules):
        rules = installed(stand(rules, Standing.REVOKED), ["Ann", "Cy", "Di"], APPROVE_ALL)
        assert [refusal(rules, name) for name in ("Ann", "Cy", "Di")] == ["revoked", None, None]

    def test_an_older_bundle_does_not_readmit_someone_who_was_trained_out(self, rules):
        rules = installed(rules, ["Bob"])
        assert refusal(rules) == "not on the list"
        assert refusal(installed(rules, ["Ann", "Bob"])) == "waiting for approval"

    def test_whoever_would_lose_their_only_way_in_is_named(self, rules):
        rules = edit(rules, add_cards=("1:1",))
        assert review(rules, propose_bundle(rules, [], "two").rules, None)[1].locked_out == ["Bob"]

    def test_the_forgotten_stay_out_even_when_their_name_is_given_to_another(self, rules):
        rules = forget(rules, "Ann")
        assert names(installed(rules, ["Ann", "Bob"], APPROVE_ALL)) == ["Bob"]
        rules = stand(installed(add(rules, "Ann"), ["Ann"], training="new Ann"), Standing.ALLOWED)
        assert refusal(installed(rules, ["Ann"], training="new Ann")) is None
        assert refusal(installed(rules, ["Ann"], APPROVE_ALL)) == "waiting for approval"

    def test_someone_renamed_is_found_under_their_old_folder(self, rules):
        rules = installed(rename(rules, "Ann", "Anna"), ["Ann", "Bob"], training="two")
        assert (names(rules), refusal(rules, "Anna")) == (["Anna", "Bob"], None)

    def test_a_newcomer_under_that_old_name_does_not_take_their_place(self, rules):
        anna = rules.people.find("Ann").id
        rules = installed(rename(rules, "Ann", "Anna"), ["Ann", "Anna"], training="two")
        assert (rules.people[anna].face.label, refusal(rules)) == ("Anna", "waiting for approval")

    def test_the_forgotten_stay_out_under_their_id(self):
        rules = add(Rules(), "Sam")
        [sam] = rules.people
        assert names(installed(forget(rules, sam), [sam], APPROVE_ALL)) == []

    def test_a_label_that_fits_two_namesakes_is_left_out_and_an_id_will_do(self):
        rules = add(add(Rules(), "Sam"), "Sam")
        assert propose_bundle(rules, ["Sam"], "one").ambiguous == ["Sam"]
        first, second = rules.people
        people = installed(rules, [second], APPROVE_ALL).people
        assert (people[first].ways_in, people[second].ways_in) == ((), ("face",))


@pytest.mark.parametrize(
    ("here", "there"), [("123:45678", "0444314222"), ("0444314222", "123:45678/26")]
)
def test_a_restore_knows_a_card_in_its_other_form(here, there):
    backup = edit(add(Rules(), "Ann"), add_cards=(there,))
    door = edit(add(Rules(), "Bob"), "Bob", add_cards=(here,))
    people = restored(door, backup).people
    assert (people.holder("123:45678").name, people.find("Ann").cards) == ("Bob", ())
    assert restored(edit(door, "Bob", remove_cards=(here,)), backup).people.find("Ann").cards == ()


@pytest.mark.parametrize("same_door", [True, False])
class TestApprovedBackups:
    @pytest.fixture
    def backup(self, rules):
        return edit(rules, add_cards=("1:1",), pin="492817")

    @pytest.fixture
    def door(self, backup, same_door):
        fresh = edit(installed(Rules(), ["Ann", "Bob"]), add_cards=("1:1",))
        return backup if same_door else fresh

    @pytest.mark.parametrize("standing", [Standing.SUSPENDED, Standing.REVOKED])
    def test_a_revocation_on_either_side_stands(self, door, backup, standing):
        assert refusal(restored(stand(door, standing), backup)) == standing
        assert refusal(restored(door, stand(backup, standing))) == standing

    def test_a_withdrawn_card_stays_withdrawn(self, door, backup):
        assert restored(edit(door, remove_cards=("1:1",)), backup).people.holder("1:1") is None

    def test_an_earlier_end_stands(self, door, backup):
        assert refusal(restored(edit(door, ends="2027-01-01"), backup)) == "expired"

    def test_the_forgotten_stay_forgotten(self, door, backup):
        merged = restored(add(forget(door, "Ann"), "Ann"), backup)
        assert (merged.people.find("Ann").credentials, merged.people.holder("1:1")) == ((), None)
        merged = restored(door, forget(backup, "Bob"))
        assert (names(merged), list(merged.erasing)) == (["Ann"], [door.people.find("Bob").id])

    def test_nobody_loses_a_pin_and_a_lockdown_stays(self, door, backup):
        merged = restored(replace(edit(add(door, "Cy"), "Cy", pin="731942"), lockdown=True), backup)
        assert merged.lockdown
        for name, pin in (("Ann", "492817"), ("Cy", "731942")):
            holders = (merged.people.holder(hash_pin(pin, s).key) for s in merged.people.pin_salts)
            assert [person.name for person in holders if person] == [name]

    def test_a_removed_holiday_stays_removed(self, door, backup, same_door):
        backup = with_holidays(backup, date(2027, 12, 25))
        door = with_holidays(backup if same_door else restored(door, backup))
        assert restored(door, backup).holidays == set()


def test_someone_forgotten_on_a_new_card_does_not_return_under_their_old_id(rules):
    assert names(restored(forget(add(Rules(), "Ann"), "Ann"), rules)) == ["Bob"]


def test_on_a_new_card_an_older_backup_undoes_nothing_of_a_newer(rules):
    january = edit(rules, add_cards=("1:1",), pin="492817")
    march = edit(january, ends="2027-02-01", pin="")
    door, found = reviewed(restored(Rules(), march, None), january, APPROVE_ALL)
    assert (found.widenings, refusal(door), door.people.find("Ann").pin) == ([], "expired", None)


def test_a_newer_backup_narrows_at_once_and_widens_only_as_approved(rules):
    january = edit(rules, add_cards=("1:1",), schedule="mon 09:00-10:00")
    march = stand(edit(january, add_cards=("2:2",), schedule=""), Standing.SUSPENDED, "Bob")
    door, found = reviewed(restored(Rules(), january, None), march)
    assert list(map(str, found.widenings)) == ["Ann: may enter at any hour", "Ann: card 2:2"]
    assert (found.withheld, found.locked_out) == (True, ["Bob"])
    assert (refusal(door), door.people.holder("2:2")) == ("outside the schedule", None)
    assert reviewed(door, edit(march, add_cards=("3:3",)), found.approval)[1].withheld
    door = restored(saved(door), march, found.approval)
    assert (refusal(door), door.people.holder("2:2").name) == (None, "Ann")


def test_two_cards_that_have_gone_their_own_ways_keep_each_others_revocations(rules):
    old = edit(edit(rules, add_cards=("1:1",), pin="492817"), "Bob", add_cards=("2:2",))
    new = restored(Rules(), old)
    for _ in range(5):
        new = edit(edit(new, consent="signed"), "Bob", consent="signed")
    new = edit(new, pin="")
    old = edit(stand(old, Standing.SUSPENDED), "Bob", remove_cards=("2:2",), ends="2027-01-01")
    merged = restored(new, old)
    assert (refusal(merged), refusal(merged, "Bob")) == ("suspended", "expired")
    assert (merged.people.holder("2:2"), merged.people.find("Ann").pin) == (None, None)
    assert names(restored(new, forget(old, "Ann"))) == ["Bob"]


def with_staff(rules, hours="mon 09:00-10:00", name="staff"):
    return saved(with_group(rules, Group("g-1", name, parse_hours(hours) if hours else None)))


class TestANewerBackupOfAnotherCard:
    def test_a_card_and_a_member_id_follow_their_new_holder(self, rules):
        january = edit(rules, add_cards=("1:1",), member_id="7")
        march = edit(january, remove_cards=("1:1",), member_id="")
        march = edit(march, "Bob", add_cards=("1:1",), member_id="7")
        people = restored(restored(Rules(), january), march).people
        assert (people.holder("1:1").name, people.member("7").name) == ("Bob", "Bob")

    def test_a_removed_group_does_not_hide_its_members_later_changes(self, rules):
        january = edit(with_staff(rules), add_groups=("staff",), pin="492817")
        march = saved(without_group(january, january.groups["g-1"]))
        march = edit(march, schedule="tue 09:00-10:00", pin="")
        door = restored(restored(Rules(), january), march)
        assert (door.people.find("Ann"), door.groups) == (march.people.find("Ann"), {})

    @pytest.mark.parametrize(("hours", "then"), [("", None), ("mon 09:00-17:00", "no hours")])
    def test_a_group_that_was_removed_here_lifts_no_limit_and_adds_none(self, rules, hours, then):
        january = with_staff(rules, hours)
        door = saved(without_group(restored(Rules(), january), january.groups["g-1"]))
        door = restored(door, edit(january, add_groups=("staff",)))
        assert (door.people.find("Ann").groups, refusal(door)) == ((), then)

    def test_a_groups_first_hours_apply_at_once_and_name_whom_they_lock_out(self, rules):
        january = edit(with_staff(rules, ""), add_groups=("staff",))
        door = restored(Rules(), january)
        after, found = reviewed(door, with_staff(january))
        assert (found.widenings, refusal(after)) == ([], "outside the schedule")
        assert reviewed(door, with_staff(january, "never"))[1].locked_out == ["Ann"]

    def test_two_groups_may_swap_names(self, rules):
        january = saved(with_group(with_staff(rules), Group("g-2", "guests")))
        march = saved(with_group(with_staff(january, name="x"), Group("g-2", "staff")))
        march = with_staff(march, name="guests")
        assert restored(restored(Rules(), january), march).groups == march.groups

    def test_what_was_taken_in_beside_a_withheld_widening_outranks_an_older_backup(self, rules):
        door = restored(Rules(), rules)
        february = edit(rules, ends="2027-02-01")
        march = edit(edit(february, ends=""), "Bob", add_cards=("2:2",))
        assert refusal(restored(restored(door, march, None), february, None)) is None

    @pytest.mark.parametrize("days", [0, 2])
    def test_a_code_that_became_a_person_here_outlasts_its_end_there(self, rules, days):
        rules = edit(add(rules, "Cy"), "Cy", uses=1)
        code = replace(rules.people.find("Cy"), is_code=True)
        january = saved(edits.with_people(rules, [code]))
        march = saved(tidied(saved(used_once(january, code.id, 0)), days, None, 1))
        door = restored(edit(restored(Rules(), january), "Cy", add_cards=("1:1",)), march)
        assert (door.people.holder("1:1").name, door.people.listed) == ("Cy", 3)


HOURS = ["mon 11:00-13:00", "daily 09:00-17:00", "sun 22:00-06:00; holidays 11:00-13:00", ""]
TIMES = [MONDAY + timedelta(days, hours=hours) for days in (-40, 0, 1, 35) for hours in (0, -9)]
EDITS = {
    "schedule": HOURS,
    "uses": ["", 1],
    "starts": ["2027-02-15", ""],
    "ends": ["2027-03-15", ""],
    "entry": list(AuthMode),
    "add_cards": [("1:1",), ("2:2",), ("3:3",)],
    "remove_cards": [("1:1",), ("2:2",)],
}
CHANGES = ["pin", "pin", "no pin", "face", "rename", "forget", "use", "use", "code", "tidy"]


class History:
    """A door's life over several cards. `humans` says who each id, a person's or a face's, really
    is, which the door cannot know."""

    def __init__(self, seed):
        self.chance, self.numbers, self.withheld = random.Random(seed), itertools.count(), 0
        self.rules, self.humans, self.erased = Rules(), {}, set()
        self.backups, self.bundles = [], []

    def live(self, steps):
        weights = {self.add: 1, self.edit: 10, self.change: 4, self.calendar: 1, self.train: 1}
        weights |= {
            self.group: 3,
            self.install: 1,
            self.back_up: 4,
            self.restore: 4,
            self.new_card: 2,
        }
        self.back_up()
        for step in (
            self.add,
            self.train,
            *self.chance.choices([*weights], weights.values(), k=steps),
        ):
            if self.rules.people or step not in (self.edit, self.change):
                step()
        return self.withheld

    def someone(self):
        return self.chance.choice(list(self.rules.people.values()))

    def admitted(self):
        """Whatever opens the door, and when: by trying every credential, pair and time."""
        rules, opens = self.rules, set()
        for time in TIMES:
            local = time.astimezone(ZoneInfo(rules.time_zone or "UTC"))
            if rules.hold_schedule and covers(rules.hold_schedule, local, rules.holidays):
                opens.add((time, frozenset(["held open"])))
            for person in rules.people.values():
                shown = [(Factor.CARD, card.number) for card in person.cards]
                shown += [(Factor.PIN, person.pin)] if person.pin else []
                shown += [(Factor.FACE, self.humans[person.face.id])] if person.face else []
                valid = [(f, what) for f, what in shown if not rules.refusal(person.id, f, local)]
                for factor, what in valid:
                    second = person.auth_mode.besides(factor)
                    together = [other for f, other in valid if f is second] if second else [what]
                    opens |= {(time, frozenset((what, other))) for other in together}
        return opens

    def take_in(self, proposal, faces):
        approval = self.chance.choice([None, None, APPROVE_ALL])
        before, was_new = self.admitted(), not self.rules.has_had_people
        # What comparing the templates finds.
        doubts = {
            person.id: "another face"
            for person in self.rules.people.values()
            if person.face
            if faces.get(person.face.id) not in (None, self.humans[person.face.id])
        }
        outcome, found = review(self.rules, proposal, approval, ModelChange((), doubts))
        self.rules, self.humans = saved(outcome), self.humans | faces
        for time, shown in self.admitted():
            assert self.erased.isdisjoint(shown)
            if not (was_new or (approval and found.widenings)):
                assert any(then == time and less <= shown for then, less in before)
        for person in outcome.people.values():
            assert outcome.groups.keys() >= set(person.groups)
            assert all(outcome.people.holder(each.key) == person for each in person.credentials)
        self.withheld += found.withheld

    def add(self):
        name = self.chance.choice(["Ann", "Bob", "An\u200bn"])
        self.rules = saved(edits.added(self.rules, new := new_person_id(), name, namesake=True))
        self.humans[new] = next(self.numbers)

    def edit(self):
        fields = {key: self.chance.choice(EDITS[key]) for key in self.chance.sample([*EDITS], 2)}
        with suppress(FacelatchError):
            self.rules = edit(self.rules, self.someone().id, **fields)

    def change(self):
        person, rules = self.someone(), self.rules
        match self.chance.choice([*Standing, Standing.ALLOWED, *CHANGES]):
            case Standing() as standing:
                self.rules = stand(rules, standing, person.id)
                if standing is Standing.ALLOWED and person.face:  # the owner asks for that face
                    self.erased.discard(self.humans[person.face.id])
            case "face":
                self.rules = saved(edits.with_face(rules, person, face := new_face_id()))
                self.humans[face] = self.humans[person.id]
            case "forget":
                self.rules = forget(rules, person.id)
                self.erased.add(self.humans[person.id])
            case "use":
                with suppress(FacelatchError):
                    self.rules = saved(used_once(rules, person.id, 0))
            case "code":
                pin = Pin(b"%d" % next(self.numbers), rules.salt)
                code = Person(new_person_id(), "Cy", pin=pin, uses_left=1, is_code=True)
                self.rules = saved(edits.with_people(rules, [code]))
                self.humans[code.id] = next(self.numbers)
            case "tidy":
                self.rules = saved(tidied(rules, 2, None, 1))
            case "rename":
                self.rules = rename(rules, person.id, self.chance.choice(["Ann", "Bob"]))
            case what:  # unhashed, which is quicker
                pin = Pin(b"%d" % next(self.numbers), rules.salt) if what == "pin" else None
                person = replace(person, pin=pin, version=rules.next_version)
                self.rules = saved(replace(rules, people=rules.people.updated([person])))

    def group(self):
        rules, hours = self.rules, self.chance.choice([*HOURS, "always", "never"])
        known = list(rules.groups.values())
        fresh = Group(f"g-{(number := self.chance.random())}", str(number))
        group = self.chance.choice([*known, *known, fresh])
        step = self.chance.choice(["hours", "join", "join", "leave", "remove"])
        if group is fresh or step == "hours":
            schedule = parse_hours(hours) if hours else group.schedule
            self.rules = saved(with_group(rules, replace(group, schedule=schedule)))
        elif step == "remove":
            self.rules = saved(without_group(rules, group))
        elif rules.people:
            field = "add_groups" if step == "join" else "remove_groups"
            with suppress(FacelatchError):  # a spent code
                self.rules = edit(rules, self.someone().id, **{field: (group.id,)})

    def calendar(self):
        hours, days = (
            self.chance.choice(HOURS),
            [t.date() for t in self.chance.sample(TIMES, self.chance.randrange(3))],
        )
        schedule = parse_schedule(hours) if hours else None
        self.rules = with_holidays(replace(self.rules, hold_schedule=schedule), *days)

    def train(self):
        people = [person for person in self.rules.people.values() if self.chance.random() < 0.8]
        bundle = {person.name: self.humans[person.id] for person in people}
        if bundle and self.chance.random() < 0.3:  # a folder now shows somebody else
            bundle[self.chance.choice([*bundle])] = next(self.numbers)
        newcomers = itertools.islice(self.numbers, self.chance.randrange(2))
        self.bundles.append(bundle | {f"New {number}": number for number in newcomers})
        self.install(self.bundles[-1])

    def install(self, bundle=None):
        bundle = self.chance.choice(self.bundles or [{}]) if bundle is None else bundle
        proposal = propose_bundle(self.rules, list(bundle), str(bundle)).rules
        trained = [p for p in proposal.people.values() if p.face and p.face.label in bundle]
        self.humans = {p.id: bundle[p.face.label] for p in trained} | self.humans
        self.take_in(proposal, {p.face.id: bundle[p.face.label] for p in trained})

    def back_up(self):
        zone = self.chance.choice([None, "Asia/Tokyo"])
        self.backups.append((replace(self.rules, time_zone=zone), dict(self.humans)))
        spare = History(self.chance.random())  # a card that is given one backup after another
        for backup in self.backups[-2:]:
            spare.restore(backup)
        self.withheld += spare.withheld

    def restore(self, chosen=None):
        backup, humans = chosen or self.chance.choice(self.backups)
        self.take_in(propose_backup(self.rules, backup, lambda face_id: True), humans)

    def new_card(self):
        self.rules, self.bundles, self.erased = Rules(), [], set()
        self.restore()


@pytest.mark.parametrize("first_seed", range(0, 400, 100))
def test_no_history_lets_an_import_widen_access_unasked(first_seed):
    withheld = sum(History(seed).live(60) for seed in range(first_seed, first_seed + 100))
    assert withheld > 50
