"""The API against its own description, with requests that schemathesis makes from that."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.specs.openapi.checks import positive_data_acceptance

from edge.domain.edits import Edit
from edge.interfaces.api import PREFIX
from edge.interfaces.api.table import ROUTES
from edge.interfaces.web.listener import ARRIVED_AT, VOUCH
from edge.interfaces.web.throttle import Throttle
from edge.service.messages.groups import EditGroup
from edge.service.messages.people import EditPerson
from tests.interfaces.web.in_process import in_process
from tests.interfaces.web.owner import password_hash


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    with in_process(tmp_path_factory.mktemp("door")) as door:
        door.token = door.add_token("schemathesis", "owner", may_unlock=True)
        yield door


@pytest.fixture(scope="module")
def schema(door):
    def app(environ, start_response):
        return door.app(environ | {ARRIVED_AT: "127.0.0.1", VOUCH: lambda: None}, start_response)

    schema = schemathesis.openapi.from_wsgi(f"{PREFIX}/openapi.json", app)
    schema.config.generation.update(with_security_parameters=False)
    schema.validate()
    return schema


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: route.name)
def test_a_route_does_as_it_is_described(door, schema, route, monkeypatch):
    monkeypatch.setattr("edge.interfaces.api.inputs.new_password", lambda *_: password_hash())
    operation = schema[PREFIX + route.path][route.method]
    modes, headers = schemathesis.GenerationMode, {"Authorization": f"Bearer {door.token}"}
    # Half the cases name something that exists, so that the answers are checked too.
    known = {"name": "Known"} if route.path_fields == ["name"] else None
    if not door.context.rules.people.named("Known"):
        door.owner.ask(EditPerson("Known", Edit(consent="signed"), new=True))
    if not any(group.name == "Known" for group in door.context.rules.groups.values()):
        door.owner.ask(EditGroup("Known", new=True))

    @settings(
        max_examples=10,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(
        operation.as_strategy(path_parameters=known)
        | operation.as_strategy(generation_mode=modes.NEGATIVE)
    )
    def check(case):
        # The checks try a wrong token too, and expect 401 rather than the pause's 429.
        door.site.token_throttle = Throttle(lambda note: None)
        reply = case.call(headers=headers)
        if reply.status_code == 503 and route.name in ("unlock", "follow_journal"):
            return  # these need the pins' process, and test_api.py has one
        # A description cannot say which texts are dates, cards or hours.
        case.validate_response(reply, headers=headers, excluded_checks=[positive_data_acceptance])

    check()
