"""Serving the page, for as long as the process lives."""

import asyncio
import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from edge.control.remote_messages import RemoteJob
from edge.interfaces.web.app import build_app
from edge.interfaces.web.listener import Listener
from edge.interfaces.web.site import Site
from edge.interfaces.web.tls import fingerprint, keep_certificate, tls_context
from edge.interfaces.web.uploads import SPOOL
from edge.service.messages.door import GetStatus, Status
from edge.system.at_rest.folder import FolderCipher
from edge.system.errors import FacelatchError
from edge.system.heap import keep_heap_small
from edge.system.private import shred_drafts
from edge.system.settings.web import WebSettings

log = logging.getLogger(__name__)

_FIRST_RENEWAL_SECONDS = 120  # time for NTP to answer
_RENEWAL_SECONDS = 6 * 3600
_KEY_SECONDS = 0.5


def serve(job: RemoteJob, report: Callable[[str | None], None]) -> None:
    keep_heap_small()
    with suppress(OSError):  # a read-only card must not keep the page down
        shred_drafts(job.places.state, SPOOL)
    site = Site(job.places, job.config, job.config.web or WebSettings())
    lacked_key = FolderCipher(job.places.state).lacks_key
    keep_certificate(site.places, site.settings, clock_known=False)
    tls = tls_context(site.places, site.settings)
    listener = Listener(build_app(site), tls)
    with _bind(site.settings) as listening:
        if tls:
            threading.Thread(target=_renew, args=(site, listener, lacked_key), daemon=True).start()
        report(None)
        asyncio.run(listener.serve(listening))


def _bind(settings: WebSettings) -> socket.socket:
    address, port = settings.endpoint
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        return socket.create_server(
            (str(address), port), family=family, backlog=256, dualstack_ipv6=address.version == 6
        )
    except (OSError, ValueError) as error:  # the second, if the system has no IPv6
        cause = os.strerror(error.errno or 0) if isinstance(error, OSError) else error
        raise FacelatchError(
            f"cannot listen on {settings.listen}: {cause}. "
            "Change `listen` under [web] in door.toml."
        ) from error


def _renew(site: Site, listener: Listener, lacked_key: bool) -> None:
    """Also takes up a certificate that the owner has replaced."""
    if not lacked_key:
        time.sleep(_FIRST_RENEWAL_SECONDS)
    while FolderCipher(site.places.state).lacks_key:  # meanwhile the certificate is a temporary one
        time.sleep(_KEY_SECONDS)
    while True:
        try:
            status = site.door.ask(GetStatus(), Status)
            known, ahead = status.clock is not None, status.time - time.time()
            if keep_certificate(site.places, site.settings, clock_known=known, correction=ahead):
                site.note(f"certificate renewed: {fingerprint(site.places, site.settings)}")
            listener.tls = tls_context(site.places, site.settings)
        except (FacelatchError, OSError) as error:
            log.warning("the page keeps its old certificate: %s", error)
        time.sleep(_RENEWAL_SECONDS)
