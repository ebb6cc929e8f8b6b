import subprocess
import sys
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from cryptography import x509

from edge.interfaces.web.certificate import renewed
from edge.interfaces.web.hosts import is_own_host
from edge.interfaces.web.throttle import MOST_STRANGERS, Attempt, Throttle
from edge.interfaces.web.tls import keep_certificate, tls_context
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.settings.web import WebSettings

NOW = datetime(2027, 1, 1, tzinfo=UTC)
DAY = 86_400


@pytest.mark.parametrize(
    "table",
    [
        *({"listen": text} for text in ("8080", ":80", "pi:80", "127.0.0.1:0", "[::1]:70000")),
        {"listen": "0.0.0.0:8080", "tls": False},
        {"certificate": "a.pem"},
        {"names": ["https://door.example.org"]},
    ],
)
def test_wrong_settings_are_refused(table):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(table, WebSettings)


def test_beyond_loopback_means_tls():
    listens = ("localhost:1", "[::1]:1", "0.0.0.0:1", "[::]:1", "192.0.2.1:1")
    assert [WebSettings(listen).uses_tls for listen in listens] == [False] * 2 + [True] * 3


def test_the_address_that_was_dialled_is_the_doors_own():
    assert is_own_host("192.0.2.7:8080", "::ffff:192.0.2.7", WebSettings())
    assert not is_own_host("192.0.2.8:8080", "192.0.2.7", WebSettings())


def test_the_certificate_suits_a_phone_and_changes_only_when_it_must():
    def after(days, names=("pi.local",), *, clock_known):
        return renewed(pem, names, ["192.0.2.9"], NOW + timedelta(days), clock_known=clock_known)

    pem = renewed(b"damaged", ["pi.local"], ["192.0.2.7"], NOW, clock_known=False)
    made = x509.load_pem_x509_certificate(pem)
    assert made.not_valid_after_utc - made.not_valid_before_utc <= timedelta(825)
    names = made.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert {"pi.local", "192.0.2.7"} <= {str(name.value) for name in names}
    assert after(700, clock_known=True) == pem
    for days in (-400, 800):
        assert after(days, clock_known=False) == pem != after(days, clock_known=True)
    assert after(0, ["renamed.local"], clock_known=False) != pem


def test_the_owners_certificate_is_used_or_its_fault_is_named(tmp_path):
    places, settings = Places.of(tmp_path), WebSettings(certificate="my.pem", key="my.pem")
    assert not keep_certificate(places, settings, clock_known=True)
    with pytest.raises(FacelatchError, match=r"my\.pem"):
        tls_context(places, settings)
    (tmp_path / "my.pem").write_bytes(renewed(b"", ["pi"], [], NOW, clock_known=True))
    assert tls_context(places, settings)


def test_a_day_of_guessing_gains_little_and_locks_nobody_else_out():
    notes = []
    throttle = Throttle(notes.append)
    tries = [throttle.attempt("guesser", lambda: False, now) for now in range(0, DAY, 5)]
    assert tries.count(Attempt.WRONG) < 110
    assert len(notes) < 100
    assert throttle.attempt("phone", lambda: True, DAY) is Attempt.RIGHT


def test_changing_address_gains_little_and_never_pauses_a_known_browser():
    throttle = Throttle(lambda note: None)
    tries = [throttle.attempt(f"address {number}", lambda: False, 0) for number in range(1000)]
    assert tries.count(Attempt.WRONG) == MOST_STRANGERS + 5
    assert throttle.attempt("browser", lambda: True, 1, familiar=True) is Attempt.RIGHT


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("edge.system.settings.config", {"flask", "ssl"}),
        ("edge.interfaces.web.server", {"numpy", "cryptography"}),
    ],
)
def test_the_processes_stay_light(module, unwanted):
    program = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert unwanted.isdisjoint(loaded)
