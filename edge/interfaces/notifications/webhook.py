"""One journal entry as one signed request, by the Standard Webhooks specification."""

import base64
import hmac
import http.client
import ssl
from contextlib import closing
from datetime import UTC, datetime
from functools import cache
from urllib.parse import SplitResult, urlsplit, urlunsplit

import msgspec

from edge import __version__
from edge.domain.notifications import WEBHOOK
from edge.interfaces.journal_wording import in_words
from edge.interfaces.notifications import failures
from edge.service.messages.sending import CallWebhook
from edge.service.sender import DeliveryError

_SILENT_SECONDS = 15


def check(address: str) -> str:
    _parts(address)
    return WEBHOOK


def call(job: CallWebhook) -> str:
    """`http.client` follows no redirect and uses no proxy. The answer's body is never read."""
    url, body, now = _parts(job.address), _body(job), str(int(job.now))
    signature = hmac.digest(job.secret, f"{job.id}.{now}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"facelatch/{__version__}",
        "webhook-id": job.id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        with closing(_connection(url)) as connection:
            target = urlunsplit(("", "", url.path or "/", url.query, ""))
            connection.request("POST", target, body, headers)
            status = connection.getresponse().status
    except (OSError, http.client.HTTPException) as error:
        raise DeliveryError(failures.of_report(str(error))) from None
    if not 200 <= status < 300:
        raise DeliveryError(failures.of_status(status))
    return WEBHOOK


def _parts(address: str) -> SplitResult:
    try:
        url = urlsplit(address)
        is_whole = bool((url.hostname or "").encode("idna")) and url.port != 0
    except ValueError:
        is_whole = False
    if not is_whole:
        raise DeliveryError(
            "the address has a wrong host or port. Write it like https://HOST/PATH."
        )
    if url.scheme not in ("http", "https"):
        raise DeliveryError(f"a webhook's address starts with https://, not {url.scheme}://.")
    if "@" in url.netloc:
        raise DeliveryError("a webhook's address takes no user or password. Check its signature.")
    if not address.isascii() or " " in address:
        raise DeliveryError("the address has a space or a letter outside ASCII. Percent-encode it.")
    return url


def _connection(url: SplitResult) -> http.client.HTTPConnection:
    if url.scheme == "http":
        return http.client.HTTPConnection(url.netloc, timeout=_SILENT_SECONDS)
    return http.client.HTTPSConnection(url.netloc, timeout=_SILENT_SECONDS, context=_system_trust())


@cache
def _system_trust() -> ssl.SSLContext:
    return ssl.create_default_context()


def _body(job: CallWebhook) -> bytes:
    kind, time, data = "test", job.now, {"text": "This is a test."}
    if entry := job.entry:
        kind, time = entry.event, entry.time
        data = msgspec.structs.asdict(entry) | {"text": str(in_words(entry))}
    when = datetime.fromtimestamp(time, UTC)
    return msgspec.json.encode({"type": kind, "timestamp": when, "data": data})
