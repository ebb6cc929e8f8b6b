"""What the page answers to. Any other name may be a web site's, rebound to this address."""

import socket
from urllib.parse import urlsplit

from edge.system.processes import output_of
from edge.system.settings.web import HOST_NAME, WebSettings, as_address


def own_names(settings: WebSettings) -> list[str]:
    """The one that a phone can find comes first."""
    full = socket.gethostname()
    short = full.partition(".")[0]
    given = [name for name in (f"{short}.local", short, full) if HOST_NAME.fullmatch(name)]
    return list(dict.fromkeys(name.lower() for name in (*given, "localhost", *settings.names)))


def own_addresses(settings: WebSettings) -> list[str]:
    listening = settings.endpoint[0]
    if not listening.is_unspecified:
        return [str(listening)]
    found = filter(None, map(as_address, output_of("hostname", "-I").split()))
    return [str(address) for address in found if address.version <= listening.version]


def is_own_host(header: str, arrived_at: str, settings: WebSettings) -> bool:
    try:
        parts = urlsplit(f"//{header}")
        name = (parts.hostname or "").removesuffix(".")
    except ValueError:
        return False
    if parts.netloc != header or "@" in header:
        return False
    address = as_address(name)
    if address and (address.is_loopback or address == as_address(arrived_at)):
        return True
    return name in own_names(settings)


def page_urls(settings: WebSettings) -> list[str]:
    listening, port = settings.endpoint
    names = [] if listening.is_loopback else [*settings.names, own_names(settings)[0]]
    scheme = "https" if settings.uses_tls else "http"
    hosts = [f"[{host}]" if ":" in host else host for host in (*names, *own_addresses(settings))]
    return [f"{scheme}://{host}:{port}/" for host in hosts]
