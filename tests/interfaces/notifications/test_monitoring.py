import pytest
from msgspec.structs import replace
from prometheus_client.parser import text_string_to_metric_families

from edge.domain import events
from edge.domain.edits import Edit
from edge.service.link import Link
from edge.service.messages.people import EditPerson
from edge.store.entries import Entry
from edge.system.settings.web import WebSettings


def test_metrics_need_a_token_and_hold_no_name_or_card(door):
    door.owner.ask(EditPerson("Annabel", Edit(), new=True))
    [ann] = door.context.rules.people.values()
    for event in (
        *[events.Unlock("card", ann.name, person_id=ann.id)] * 2,
        events.Deny("unknown card 123:45678"),
        events.Deny("cannot count Annabel's use"),
    ):
        door.context.report(event)
    door.context.writer.flush()
    door.context.journal.append_from('The "back"\\', [Entry(None, 1, True, "doorbell", "rung")])

    assert door.stranger().get("/api/v1/metrics").status_code == 401
    reply = door.program_with(door.add_token("Annabel's", "viewer")).get("/api/v1/metrics")
    assert reply.content_type == "text/plain; version=0.0.4; charset=utf-8"
    assert not [text for text in ("Annabel", ann.id, "123:45678") if text in reply.text]
    found = {
        (sample.name.removeprefix("facelatch_"), *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(reply.text)
        for sample in family.samples
    }
    expected = {
        ("people",): 1,
        ("mode", "normal"): 1,
        ("alarm", "fire"): 0,
        ("events_total", "deny"): 2,
        ("events_total", "doorbell"): 0,
        ("events_total", 'The "back"\\', "doorbell"): 1,
        ("decisions_total", "unlock", "card"): 2,
        ("decisions_total", "deny", "unknown card"): 1,
        ("decisions_total", "deny", "other"): 1,
    }
    assert {key: found.get(key) for key in expected} == expected


class RunningWith(Link):
    def __init__(self, *alarms):
        self.active, self.asked = dict.fromkeys(alarms, "its cause"), 0

    def complete(self, status):
        self.asked += 1
        return replace(status, running=True, alarms=self.active)


def test_the_health_address_is_off_until_asked_for(door):
    assert door.stranger().get("/healthz").status_code == 404


@pytest.mark.parametrize(
    ("alarms", "answer"),
    [
        ((), (200, "well\n")),
        (("held open", "forced open", "tamper", "fire", "guessing"), (200, "well\n")),
        (("camera",), (503, "unwell\n")),
    ],
)
def test_health_tells_of_faults_alone_and_asks_the_door_seldom(door, monkeypatch, alarms, answer):
    monkeypatch.setattr("edge.interfaces.web.views.uptime.FRESH_SECONDS", 3600)
    door.site.settings = WebSettings(tls=True, health=True)
    door.context.link = RunningWith(*alarms)
    replies = [door.stranger().get("/healthz") for _ in range(3)]
    assert {(reply.status_code, reply.text) for reply in replies} == {answer}
    assert door.context.link.asked == 1


def test_a_door_that_does_not_answer_is_unwell(door):
    door.site.settings = WebSettings(health=True)
    door.context.places.socket.unlink()
    assert door.stranger().get("/healthz").status_code == 503
