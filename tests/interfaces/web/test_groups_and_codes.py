"""Groups, many people at once and codes, through the page's forms."""

import re

import pytest

from edge.domain.edits import Edit
from edge.service.messages.groups import EditGroup, GroupListing, ListGroups
from edge.service.messages.people import EditPerson

MONDAYS = {"hours": "weekly", "row": "1", "days-1": "Mon", "start-1": "09:00", "end-1": "17:00"}


@pytest.fixture(scope="module", autouse=True)
def clock(owner):
    owner.post("/clock")


def then(owner, reply):
    assert reply.status == 200, reply.text
    return owner.send("GET", reply.json["location"]).text


def cautions(page):
    return " ".join(re.findall(r'warn" role="status">([^<]*)', page))


def chosen_hours(owner, name):
    return re.findall(r'name="hours" value="(\w+)" checked', owner.get("/person", name=name).text)


def test_a_persons_hours_are_what_their_form_shows(porch, owner):
    owner.post("/groups", {"new_name": "Staff"} | MONDAYS)
    porch.add("Ann", 1)
    staff, alone = {"groups_shown": "", "group": "Staff"}, {"groups_shown": ""}
    refusal = owner.post("/person", alone | {"hours": "groups"}, name="Ann")
    assert "Tick a group that has hours" in refusal.json["message"]
    for form, hours, shown in [
        (staff | {"hours": "always"}, None, "always"),
        (staff | {"hours": "groups"}, "mon 09:00-17:00", "groups"),
        (staff | MONDAYS | {"days-1": "Sat"}, "sat 09:00-17:00; mon 09:00-17:00", "weekly"),
        (staff | {"hours": "groups"}, "mon 09:00-17:00", "groups"),
        (alone | {"hours": "groups"}, "never", "never"),
        (alone | {"hours": "never", "member_id": "A-1"}, "never", "never"),
        (alone | {"hours": "always"}, None, "always"),
    ]:
        page = then(owner, owner.post("/person", form, name="Ann"))
        assert (porch.listing("Ann").hours, chosen_hours(owner, "Ann")) == (hours, [shown])
        assert ("They have no hours" in cautions(page)) == (hours == "never")
    assert "Ann" in owner.get("/people", q="a-1").text


def test_a_group_is_changed_only_as_it_was_seen_and_says_whom_it_strands(porch, owner):
    owner.post("/groups", {"new_name": "Guests", "hours": "none"})
    porch.add("Bob", 2, add_groups=("Guests",))
    [seen] = re.findall(r"seen=([\w-]+)", owner.get("/group", name="Guests").text)
    form = {"new_name": "Evenings"} | MONDAYS
    assert "Saved." in then(owner, owner.post("/group", form, name="Guests", seen=seen))
    stale = owner.post("/group", form | {"hours": "always"}, name="Evenings", seen=seen)
    assert "Reload" in stale.json["message"]
    assert porch.owner.ask(ListGroups("Evenings"), list[GroupListing])[0].schedule
    assert "1 person with no hours" in then(owner, owner.post("/group/remove", name="Evenings"))


def test_many_are_changed_together_or_not_at_all(porch, owner):
    porch.owner.ask(EditGroup("Course", new=True))
    for number in range(3):
        porch.add(f"Pupil {number}", 10 + number)
    porch.owner.ask(EditPerson("Pupil 2", Edit(starts="2098-01-01")))
    [ids] = set(re.findall('name="ids" value="(.+?)"', owner.get("/people/many", q="pupil").text))
    porch.add("Pupil 3", 13)

    form = {"ids": ids, "join": "Course"}
    assert owner.post("/people/many", form | {"ends": "2097-01-01T00:00"}).status == 400
    assert porch.listing("Pupil 0").groups == ()
    assert "Saved for 3 people" in then(owner, owner.post("/people/many", form))
    owner.post("/people/many/standing", {"whole": "Course", "standing": "suspended"})
    standings = [porch.listing(f"Pupil {number}").standing for number in range(4)]
    assert standings == ["suspended"] * 3 + ["allowed"]
    assert "3 people erased" in then(owner, owner.post("/people/many/forget", {"whole": "Course"}))


def test_a_code_is_shown_once_and_opens_once(porch, owner):
    form = {"name": "Courier", "uses": "1", "span": "+2h"}
    assert owner.post("/codes", form | {"uses": "0"}).status == 400
    [pin] = re.findall(r"<samp>(\d+)", then(owner, owner.post("/codes", form)))
    listed = owner.get("/codes").text
    assert ("1 use left" in listed, pin in listed) == (True, False)
    assert owner.post("/codes", form).status == 409
    porch.type_keys(f"{pin}#")
    porch.daemon.expect("unlock", reason="pin")
    assert "No codes are in use" in owner.get("/codes").text
    assert "Opened for" in owner.get("/journal", person="couri").text
    assert "This code is spent" in owner.get("/person", name="Courier").text

    [pin] = re.findall(r"<samp>(\d+)", then(owner, owner.post("/codes", form)))
    assert "No codes are in use" in then(owner, owner.post("/code/cancel", name="Courier"))
    porch.type_keys(f"{pin}#")
    porch.daemon.expect("deny", reason="wrong PIN")


def test_a_save_that_shuts_someone_out_says_so(porch, owner):
    porch.add("Cy", 8106606)
    ended = then(owner, owner.post("/person", {"ends": "2020-01-01T10:00"}, name="Cy"))
    assert "The end date has passed" in cautions(ended)
    assert cautions(then(owner, owner.post("/person", {"ends": ""}, name="Cy"))) == ""
    for typed in ("0008106606", "123,45678", "810660"):
        assert "<bdi>Cy<" in owner.get("/people", q=typed).text
    cardless = then(owner, owner.post("/person", {"remove_card": "123:45678"}, name="Cy"))
    assert "nothing that opens the door" in cautions(cardless)
