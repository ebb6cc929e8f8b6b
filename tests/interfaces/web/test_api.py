import json

import pytest

from edge.domain.events import Deny
from edge.interfaces.api.journal import MOST_STREAMS
from edge.service.messages.accounts import AddToken, IssuedToken, RevokeToken
from tests.interfaces.web.owner import Caller
from tests.service.test_commands import Owner


class Program:
    def __init__(self, door, role, may_unlock=False):
        self.client = door.program_with(door.add_token(f"the {role}", role, may_unlock))

    def __call__(self, method, path, body=None, status=None, **query):
        reply = self.client.open(f"/api/v1{path}", method=method, json=body, query_string=query)
        assert reply.status_code == status if status else reply.status_code < 300, reply.text
        return reply.json if reply.is_json else reply.data


@pytest.fixture
def api(door):
    return Program(door, "owner", may_unlock=True)


def test_people_are_as_the_command_prints_them_and_come_in_pages(door, api):
    api("POST", "/groups", {"name": "Staff", "schedule": "mon-fri 08:00-18:00"}, 201)
    for number, name in enumerate(("Cy", "Zoë / B", "Ann"), 1):
        api("POST", "/people", {"name": name, "add_cards": [f"12:{number}"]}, 201)
    assert api("POST", "/bulk/edit", {"names": ["Ann", "Cy"], "add_groups": ["Staff"]}) == {
        "people": 2
    }
    first = api("GET", "/people", limit=2)
    second = api("GET", "/people", limit=2, after=first["next"])
    assert (list(first), second["next"]) == (["items", "next"], None)
    assert first["items"] + second["items"] == Owner(door.state).lines("people", "list")
    assert api("GET", "/groups/staff")["members"] == 2

    zoe = f"/people/{second['items'][0]['id']}"
    changed = api("PATCH", zoe, {"remove_cards": ["12:2"], "ends": "2099-01-01"}, reason="lost ☹")
    assert (changed["cards"], changed["ends"][:4]) == ([], "2099")
    assert api("POST", f"{zoe}/pin")["person"]["has_pin"]
    assert api("PUT", f"{zoe}/standing", {"standing": "revoked"})["refusal"] == "revoked"
    edit = api("GET", "/audit", person="Zoë / B")["items"][2]
    assert (edit["by"], edit["via"], edit["reason"]) == ("the owner", "api", "lost ☹")
    assert (edit["before"]["cards"], edit["after"]["cards"]) == (["12:2"], [])
    api("DELETE", zoe, status=204)
    api("GET", zoe, status=404)


def test_a_code_is_good_once_unless_more_is_asked_for(api):
    code = api("POST", "/codes", {"name": "Parcel"}, 201)
    assert (len(code["pin"]), code["person"]["is_code"], code["person"]["uses_left"]) == (
        8,
        True,
        1,
    )


def test_normal_ends_a_lockdown_only_if_it_says_so(api):
    api("PUT", "/mode", {"mode": "lockdown"})
    assert api("PUT", "/mode", {"mode": "normal"}, 409)["type"] == "lockdown"
    api("PUT", "/mode", {"mode": "normal", "may_end_lockdown": True})
    assert api("GET", "/status")["mode"] == "normal"


def test_an_error_has_a_type_a_cause_and_fields_and_changes_nothing(door, api):
    api("POST", "/people", {"name": "Ann"})
    generation = door.context.rules.generation
    assert api("PATCH", "/people/Bo", {"ends": ""}, 404) == {
        "type": "unknown-person",
        "cause": "'Bo' is not known here.",
        "fields": {"typed": "Bo"},
    }
    weak = {"name": "Bo", "role": "viewer", "password": "password1234"}
    for call, query, kind, cause in [
        (("POST", "/people", {"name": "Ann"}, 409), {}, "name-taken", "Ann"),
        (("POST", "/people", {"name": "Bo", "card": "1"}, 400), {}, "bad-input", "field `card`"),
        (("POST", "/people", {"name": "Bo", "new": False}, 400), {}, "bad-input", "field `new`"),
        (("DELETE", "/people/Ann", {"dry_run": True}, 400), {}, "bad-input", "field `dry_run`"),
        (("GET", "/people", None, 400), {"limt": 1}, "bad-input", "field `limt`"),
        (("GET", "/people", None, 400), {"limit": [1, 2]}, "bad-input", "$.limit"),
        (("POST", "/people", {"name": "Bo", "pin": "1"}, 422), {}, "refused", "6 to 12 digits"),
        (("PATCH", "/people/Ann", {}, 422), {}, "refused", "no change"),
        (("POST", "/administrators", weak, 422), {}, "refused", "common"),
        (("GET", "/journal", None, 422), {"kinds": "unlok"}, "refused", "'unlok'"),
        (("POST", "/people", {"name": "x" * 70_000}, 413), {}, "request-entity-too-large", ""),
        (("POST", "/status", None, 405), {}, "method-not-allowed", ""),
        (("GET", "/nothing", None, 404), {}, "not-found", ""),
    ]:
        problem = api(*call, **query)
        assert (problem["type"], cause in problem["cause"]) == (kind, True), problem
    assert door.context.rules.generation == generation


def test_the_journal_pages_both_ways(door, api):
    for number in range(5):
        door.context.report(Deny(f"number {number}"))

    def reasons(cursor, start):
        page, found = {"next": start}, []
        while page["next"] is not None:
            page = api("GET", "/journal", kinds="deny", limit=2, **{cursor: page["next"]})
            found += [entry["reason"][-1] for entry in page["items"]]
        return "".join(found)

    assert (reasons("before", 1000), reasons("after", 0)) == ("43210", "01234")


def test_a_viewer_sees_no_card_number_and_no_picture(door, api):
    api("POST", "/people", {"name": "Ann", "add_cards": ["123, 45678/26", "9912345"]})
    door.context.writer.record(Deny("unknown card 77:54321"), b"a snapshot")
    entry = api("GET", "/journal", limit=1)["items"][0]
    assert api("GET", f"/journal/{entry['id']}/snapshot") == b"a snapshot"
    viewer = Program(door, "viewer")
    door.add_administrator("Vi", "viewer")
    browser = door.browser_of("Vi")
    seen = [json.dumps(viewer("GET", path)) for path in ("/people", "/people/Ann", "/journal")]
    pages = ("/", "/people", "/person?name=Ann", "/journal", "/journal.csv", "/journal.jsonl")
    seen += [browser.get(path).text for path in pages]
    for secret in ("45678/", "9912345", "151:16409", "77:54321", "snapshot?"):
        assert not [text for text in seen if secret in text]
    assert viewer("GET", "/people/Ann")["cards"] == ["***78", "***09"]
    assert browser.get(f"/journal/snapshot?id={entry['id']}").status_code == 404
    for part in ("45678", "123:45678"):
        assert api("GET", "/people", search=part)["items"]
        assert not viewer("GET", "/people", search=part)["items"]


def test_wrong_tokens_are_paused_and_good_ones_are_not(door, api):
    good = api.client.environ_base["HTTP_AUTHORIZATION"].split()[1]
    wrong = [good[:-1], good + "0", "", "facelatch_owner_", "é", "_"]
    statuses = [door.program_with(token).get("/api/v1/me").status_code for token in wrong]
    assert statuses == [401] * 5 + [429]
    assert api("GET", "/me")["name"] == "the owner"
    notes = [entry["reason"] for entry in api("GET", "/journal")["items"]]
    assert [note for note in notes if "wrong" in note] == [
        "wrong tokens: 1, the last from 127.0.0.1"
    ]


def test_on_a_running_door_a_token_unlocks_and_follows_until_it_is_revoked(porch):
    def bearer(name, role, may_unlock=False):
        token = porch.owner.ask(AddToken(name, role, may_unlock), IssuedToken).token
        return {"Authorization": f"Bearer {token}"}

    def follow(headers):
        return Caller(porch.port).open("GET", "/api/v1/journal/stream", headers=headers)

    def next_data(stream):
        return json.loads(next(line for line in stream if line.startswith(b"data: "))[6:])

    desk, key = bearer("desk", "manager"), bearer("key", "manager", may_unlock=True)
    screen, program = bearer("screen", "viewer"), Caller(porch.port)
    stream = follow(screen)
    assert program.send("POST", "/api/v1/unlock", headers=desk).json["type"] == "release-forbidden"
    assert 1 not in porch.board.levels()
    assert program.send("POST", "/api/v1/unlock", headers=key).status == 204
    assert porch.daemon.expect("unlock", relay="on")["by"] == "api as key"
    while (unlocked := next_data(stream))["event"] != "unlock":
        pass
    resumed = follow(desk | {"Last-Event-ID": str(unlocked["id"] - 1)})
    assert next_data(resumed) == unlocked

    others = [follow(desk) for _ in range(MOST_STREAMS - 1)]
    assert [other.status for other in others] == [200] * (MOST_STREAMS - 2) + [429]
    porch.owner.ask(RevokeToken("screen"))
    rest = stream.read()
    assert b'event: error\ndata: {"type":"unauthorized"' in rest
    assert b"token revoked" not in rest
    for each in (stream, resumed, *others):
        each.close()


def test_no_uses_is_never_read_as_no_limit(door):
    program = door.program_with(door.add_token("bookings", "manager"))
    for uses in (0, None, ""):
        assert program.post("/api/v1/codes", json={"name": "Cy", "uses": uses}).status_code == 422
    assert program.post("/api/v1/people", json={"name": "Cy", "uses": 2}).json["uses_left"] == 2
    assert program.patch("/api/v1/people/Cy", json={"uses": 0}).status_code == 422
    assert program.patch("/api/v1/people/Cy", json={"uses": ""}).json["uses_left"] is None
