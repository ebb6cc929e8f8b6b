"""The certificate in use: the owner's, or the page's own."""

import hashlib
import re
import ssl
import subprocess
import sys
from pathlib import Path

from edge.interfaces.web.hosts import own_addresses, own_names
from edge.store.ownership import as_owner_of
from edge.system.errors import FacelatchError
from edge.system.files import exists
from edge.system.places import Places
from edge.system.private import write_private
from edge.system.settings.web import WebSettings

_OWN = "page-certificate.pem"


def keep_certificate(
    places: Places, settings: WebSettings, *, clock_known: bool, correction: float = 0
) -> bool:
    """Make or renew the page's own, if it is used and due. Says whether it did."""
    if settings.certificate or not settings.uses_tls:
        return False
    path = places.state / _OWN
    old = path.read_bytes() if exists(path) else b""
    lists = own_names(settings), own_addresses(settings), ["known"] * clock_known, [str(correction)]
    done = subprocess.run(
        [sys.executable, "-P", "-m", "edge.interfaces.web.certificate", *map(" ".join, lists)],
        input=old,
        stdout=subprocess.PIPE,
    )
    if done.returncode:
        raise FacelatchError("cannot make the page's certificate. Install facelatch again.")
    if done.stdout != old:
        with as_owner_of(places.state), write_private(path) as file:
            file.write(done.stdout)
    return done.stdout != old


def tls_context(places: Places, settings: WebSettings) -> ssl.SSLContext | None:
    if not settings.uses_tls:
        return None
    certificate, key = _files(places, settings)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, password="")  # with None, OpenSSL would prompt
    except OSError as error:
        raise FacelatchError(
            f"cannot use the certificate {certificate} with the key {key}: {error.strerror}. Both "
            "must be PEM files that the door's user can read, with no passphrase."
        ) from error
    return context


def fingerprint(places: Places, settings: WebSettings) -> str:
    """SHA-256, as a browser shows it."""
    path = _files(places, settings)[0]
    first = re.search(f"(?s){ssl.PEM_HEADER}.+?{ssl.PEM_FOOTER}", path.read_text("latin-1"))
    if not first:
        raise FacelatchError(f"{path} holds no certificate. Name a PEM file.")
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(first[0])).digest().hex(" ").upper()


def _files(places: Places, settings: WebSettings) -> tuple[Path, Path]:
    if settings.certificate and settings.key:
        return places.config.parent / settings.certificate, places.config.parent / settings.key
    return places.state / _OWN, places.state / _OWN
