"""The certificate in use: the owner's, or the page's own."""

import hashlib
import re
import ssl
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from edge.interfaces.web.hosts import own_addresses, own_names
from edge.store.ownership import as_owner_of
from edge.system.at_rest.cipher import UndecryptableError
from edge.system.at_rest.folder import FolderCipher
from edge.system.errors import FacelatchError
from edge.system.places import Places
from edge.system.private import scratch_file
from edge.system.settings.web import WebSettings


def keep_certificate(
    places: Places, settings: WebSettings, *, clock_known: bool, correction: float = 0
) -> bool:
    """Make or renew the page's own, if it is used and due. Says whether it did."""
    cipher, old = FolderCipher(places.state), b""
    if settings.certificate or not settings.uses_tls or cipher.lacks_key:
        return False
    with suppress(FileNotFoundError, UndecryptableError):
        old = cipher.read(places.certificate.name)
    if (new := _renewed(old, settings, clock_known, correction)) != old:
        with as_owner_of(places.state):
            cipher.write(places.certificate.name, new)
    return new != old


def _renewed(old: bytes, settings: WebSettings, clock_known: bool, correction: float) -> bytes:
    lists = own_names(settings), own_addresses(settings), ["known"] * clock_known, [str(correction)]
    done = subprocess.run(
        [sys.executable, "-P", "-m", "edge.interfaces.web.certificate", *map(" ".join, lists)],
        input=old,
        stdout=subprocess.PIPE,
    )
    if done.returncode:
        raise FacelatchError("cannot make the page's certificate. Install facelatch again.")
    return done.stdout


def tls_context(places: Places, settings: WebSettings) -> ssl.SSLContext | None:
    if not settings.uses_tls:
        return None
    cipher = FolderCipher(places.state)
    if settings.certificate or not (cipher.lacks_key or cipher.record):
        return _context(*_files(places, settings))
    with scratch_file(places.state) as path:  # OpenSSL reads only files
        # Without the key the page must still be there, to revoke someone.
        temporary = cipher.lacks_key and _renewed(b"", settings, False, 0)
        path.write_bytes(temporary or cipher.read(places.certificate.name))
        return _context(path, path)


def _context(certificate: Path, key: Path) -> ssl.SSLContext:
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
    text = FolderCipher(path.parent).read(path.name).decode("latin-1")
    first = re.search(f"(?s){ssl.PEM_HEADER}.+?{ssl.PEM_FOOTER}", text)
    if not first:
        raise FacelatchError(f"{path} holds no certificate. Name a PEM file.")
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert(first[0])).digest().hex(" ").upper()


def _files(places: Places, settings: WebSettings) -> tuple[Path, Path]:
    if settings.certificate and settings.key:
        return places.config.parent / settings.certificate, places.config.parent / settings.key
    return places.certificate, places.certificate
