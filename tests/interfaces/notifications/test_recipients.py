"""Setting recipients up, and what a wrong address is told."""

import json
import re
import ssl
import stat

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from edge.domain.edits import Edit
from edge.service.messages.accounts import ReadAudit
from edge.service.messages.history import ReadLog
from edge.service.messages.imports import WriteBackup
from edge.service.messages.notifications import (
    AddRecipient,
    EditRecipient,
    ListRecipients,
    RecipientListing,
    SavedRecipient,
    SendTest,
)
from edge.service.messages.people import EditPerson, Forget, Rename
from edge.service.sender import DeliveryError
from edge.store.entries import Query
from edge.store.recipients import FILE, read_recipients
from edge.system.errors import FacelatchError
from tests.interfaces.mqtt.certificates import issue
from tests.interfaces.notifications.receiver import KEY, receiving
from tests.program import facelatch, the_error


def refusal(door, request):
    with pytest.raises(FacelatchError) as error:
        door.owner.ask(request)
    assert KEY not in str(error.value)
    assert "\n" not in str(error.value)
    return str(error.value)


def listed(door):
    return door.owner.ask(ListRecipients(), list[RecipientListing])


def test_a_wrong_address_gets_one_line_and_is_not_kept(door):
    own = "uses the door's own machine"
    for address, cause in {
        KEY: "one URL on one line",
        f"json://127.0.0.1/{KEY}\njson://127.0.0.1/": "one URL on one line",
        f"nfty://{KEY}": "no service nfty://",
        f"file:///{KEY}": "no service file://",
        f"http://127.0.0.1/{KEY}.yml": "add it as a webhook",
        f"tgram://{KEY}": "that tgram:// address lacks a part",
        f"mailto://me:{KEY}@localhost?pgpprv={door.state}/door.toml": "leave out `pgpprv`",
        f"discord://123456789/{KEY}?template={door.state}/door.toml": "leave out `template`",
        f"discord://123456789/{KEY}?template=http://127.0.0.1/": "leave out `template`",
        **{f"{name}://": own for name in ("syslog", "DBus", "gnome", "macosx", "blink1")},
        "cups://printer": own,
    }.items():
        assert cause in refusal(door, AddRecipient("phone", address)), address
    for address, cause in {
        f"ftp://127.0.0.1/{KEY}": "not ftp://",
        f"http://127.0.0.1:{KEY}/": "wrong host or port",
        f"http:///{KEY}": "wrong host or port",
        f"http://me:{KEY}@127.0.0.1/": "no user or password",
        f"http://127.0.0.1/{KEY} é": "Percent-encode",
    }.items():
        assert cause in refusal(door, AddRecipient("hook", address, webhook=True)), address
    good = f"json://127.0.0.1/{KEY}"
    assert "'ring'" in refusal(door, AddRecipient("phone", good, events=("ring",)))
    assert "'Bo'" in refusal(door, AddRecipient("phone", good, people=("Bo",)))
    assert "looks like an address" in refusal(door, AddRecipient(good, good))
    assert not (door.state / FILE).exists()


@pytest.mark.parametrize(("plain", "secure"), [("json", "jsons"), ("http", "https")])
def test_a_failed_test_says_why(door, receiver, refusing_server, plain, secure):
    door.owner.ask(AddRecipient("it", receiver.address(plain), webhook=plain == "http"))
    for receiver.status, cause in ((401, "Check the key"), (400, "payload"), (307, "Redirects")):
        said = refusal(door, SendTest("it"))
        assert re.search(f"'it'.*HTTP {receiver.status}.*{cause}", said)
    assert [post.path for post in receiver.refused] == [f"/{KEY}"] * 3

    door.owner.ask(EditRecipient("it", address=f"{plain}://127.0.0.1:{refusing_server}/{KEY}"))
    assert "refused the connection" in refusal(door, SendTest("it"))

    issue(door.state, "own", address="127.0.0.1")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(door.state / "own.pem", door.state / "own.key")
    with receiving(tls) as untrusted:
        door.owner.ask(EditRecipient("it", address=untrusted.address(secure)))
        assert "certificate is not trusted" in refusal(door, SendTest("it"))
        assert not untrusted.taken


def test_a_stuck_job_ends_with_its_process(door, receiver, monkeypatch):
    door.owner.ask(AddRecipient("it", receiver.address("http"), webhook=True))
    receiver.may_answer.clear()
    with monkeypatch.context() as patch:
        patch.setattr("edge.service.sender.PATIENCE_SECONDS", 0.2)
        with pytest.raises(DeliveryError, match="did not answer"):
            door.owner.ask(SendTest("it"))
    receiver.may_answer.set()
    door.owner.ask(SendTest("it"))


def test_secrets_are_in_one_private_file_and_nowhere_else(door, receiver, tmp_path_factory):
    add = AddRecipient("Ann's hook", receiver.address("http"), webhook=True)
    first = door.owner.ask(add, SavedRecipient).secret
    second = door.owner.ask(EditRecipient("ann's hook", new_secret=True), SavedRecipient).secret
    assert "already" in refusal(door, add)
    door.owner.ask(SendTest("Ann's hook"))
    [post] = receiver.taken
    assert Webhook(second).verify(post.body, post.headers)["type"] == "test"
    with pytest.raises(WebhookVerificationError):
        Webhook(first).verify(post.body, post.headers)

    records = [door.owner.ask(each, dict) for each in (ReadLog(Query()), ReadAudit())]
    assert all("new secret" in str(each) and "Ann" not in str(each) for each in records)
    page = door.browser_of("owner").get("/notifications").text
    assert "Webhook" in page
    with (backup := tmp_path_factory.mktemp("backup") / "zip").open("wb") as file:
        door.owner.ask(WriteBackup(), str | None, file)
    others = [path for path in door.state.iterdir() if path.is_file() and path.name != FILE]
    seen = f"{records}{page}{listed(door)}{[path.read_bytes() for path in (*others, backup)]}"
    assert not [text for text in (KEY, second.removeprefix("whsec_"), FILE) if text in seen]
    assert stat.S_IMODE((door.state / FILE).stat().st_mode) == 0o600


def test_a_chosen_person_follows_a_rename_and_goes_when_forgotten(door, receiver):
    door.owner.ask(EditPerson("Ann", Edit(), new=True))
    door.owner.ask(AddRecipient("phone", receiver.address(), people=("ann",)))
    door.owner.ask(Rename("Ann", "Anne"))
    assert [person.name for person in listed(door)[0].people] == ["Anne"]
    door.owner.ask(Forget("Anne"))
    door.owner.ask(EditPerson("Anne", Edit(), new=True))
    assert listed(door)[0].people == ()


def test_version_1_opens_and_a_later_one_is_left_alone(door):
    stored = {"id": "n-1", "name": "a", "service": "JSON", "address": "json://a", "events": []}
    (door.state / FILE).write_text(json.dumps({"version": 1, "recipients": [stored]}))
    assert read_recipients(door.state)[0].address == "json://a"
    (door.state / FILE).write_text(later := json.dumps({"version": 2, "recipients": []}))
    assert "later facelatch" in refusal(door, AddRecipient("b", "json://127.0.0.1"))
    assert (door.state / FILE).read_text() == later


def test_from_the_page(door, receiver):
    browser = door.browser_of("owner")

    def post(path, **form):
        reply = browser.post(path, data={"token": browser.form_token} | form, follow_redirects=True)
        assert KEY not in reply.text
        return reply.text

    for name in ("Ann", "Bo"):
        door.owner.ask(EditPerson(name, Edit(), new=True))
    page = post("/notifications", name="<i>", address=receiver.address(), people="Ann\r\n\r\n")
    assert "Ann arrives" in page
    assert "<i>" not in page
    [phone] = listed(door)
    assert "was delivered" in post(f"/notifications/test?name={phone.id}")
    assert receiver.lines_of(1) == ["This is a test. Your door can reach you."]
    change = {"shown": phone.people[0].id, "people": "Bo", "event": "alarms", "pictures": "on"}
    post(f"/notifications/change?name={phone.id}", address="", **change)
    [phone] = listed(door)
    assert ([p.name for p in phone.people], phone.events) == (["Bo"], ("alarms",))
    assert phone.pictures
    post(f"/notifications/remove?name={phone.id}")
    assert "whsec_" in post(
        "/notifications", name="a", address=receiver.address("http"), webhook=""
    )
    assert "whsec_" not in browser.get("/notifications").text
    assert [each.name for each in listed(door)] == ["a"]


def test_from_the_api_and_the_command_line(door, receiver):
    def run(*arguments, **options):
        return facelatch("notifications", *arguments, "--state", door.state, **options)

    api = door.program_with(door.add_token("script", "owner"))
    added = run("add", "hook", "--webhook", "--events=deny,alarm", input=receiver.address("http"))
    assert api.post("/api/v1/notifications/hook/test").status_code == 204
    assert Webhook(added.stdout.strip()).verify(receiver.taken[0].body, receiver.taken[0].headers)
    reply = api.post("/api/v1/notifications", json={"name": "a", "address": receiver.address()})
    assert (reply.json["recipient"]["events"], reply.json["secret"]) == (["rings", "alarms"], None)
    assert re.search(r"a +n-\w+ +JSON +- +yes", run("set", "a", "--pictures", "--events=").stdout)
    shown = list(map(json.loads, run("list", "--json").stdout.splitlines()))
    assert shown == api.get("/api/v1/notifications").json["items"]
    assert shown[0]["events"] == ["deny", "alarm"]
    assert api.delete("/api/v1/notifications/a").status_code == 204
    assert "notifications list" in the_error(run("test", "a"))
