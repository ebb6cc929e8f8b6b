"""Messages through Apprise, which may use the network and nothing else."""

import logging
import threading
from urllib.parse import parse_qs

import apprise
from apprise.attachment.memory import AttachMemory
from apprise.conversion import text_to_markdown
from apprise.manager_plugins import NotificationManager

from edge.interfaces.notifications import failures, wording
from edge.service.messages.sending import SendMessage
from edge.service.sender import DeliveryError

_ASSET = apprise.AppriseAsset(
    app_id="facelatch",
    app_desc="facelatch",
    # An address comes from the page, so it may name no file, here or elsewhere, to be read.
    reject_path="*",
    reject_url="*",
    http_redirects=False,
    # On the caller's thread, so that a slow service takes no place in a shared pool.
    async_mode=False,
    service_timeout=0,
)
_FILE_OPTIONS = {"keyfile", "subfile", "pgppub", "pgpprv"}
_USING_LOCAL_THINGS = {"NotifyCUPS", "NotifyVapid"}  # the printers' socket; a file of subscribers
_MARKDOWN_IN_PLAIN_TEXT = {
    *("NotifyDiscord", "NotifyFluxer", "NotifyGuilded"),
    *("NotifyMattermost", "NotifyRevolt", "NotifyZulip"),
}
"""Apprise sends these plain text as it is, and they show it as Markdown."""
_LOADING = threading.Lock()

# Only at this level does it say what the socket did. The log is searched, and never shown.
apprise.logger.setLevel(logging.DEBUG)


def check(address: str) -> str:
    return str(_service(address).service_name)


def send(message: SendMessage) -> str:
    service, body = _service(message.address), wording.body(message)
    plain, kinds = apprise.NotifyFormat.TEXT, apprise.NotifyType
    if type(service).__name__ in _MARKDOWN_IN_PLAIN_TEXT and service.resolve_format(plain) == plain:
        body = text_to_markdown(body)  # type: ignore[no-untyped-call]
    picture = None
    if message.picture and service.attachment_support:
        picture = AttachMemory(message.picture, "visitor.jpg", "image/jpeg")
    result = apprise.Apprise(service, asset=_ASSET).notify(
        body,
        wording.title(message),
        kinds.WARNING if wording.is_alarming(message) else kinds.INFO,
        body_format=plain,
        attach=picture,
        log_level=logging.DEBUG,
    )
    if not result:
        raise DeliveryError(failures.of_report("\n".join(line.message for line in result.logs())))
    return str(service.service_name)


def _service(address: str) -> apprise.NotifyBase:
    scheme = address.partition("://")[0].lower()
    options = {key.strip().lower() for key in parse_qs(address.partition("?")[2])}
    with _LOADING:
        plugins = NotificationManager()  # type: ignore[no-untyped-call]
        if scheme in plugins:
            _check_is_remote(plugins[scheme], scheme)
            if not plugins[scheme].enabled:
                raise DeliveryError(f"{scheme}:// needs a library that is not installed.")
        elif scheme not in ("http", "https"):  # which may be a service's own link
            raise DeliveryError(f"Apprise has no service {scheme}://. Check the spelling.")
        service = apprise.Apprise.instantiate(address, asset=_ASSET)
    if files := options & _FILE_OPTIONS or (service is None and options & {"template"}):
        raise DeliveryError(f"the address may name no file, so leave out `{min(files)}`.")
    if service is None and scheme in ("http", "https"):
        raise DeliveryError(
            f"Apprise knows no service at that {scheme}:// address. Use the service's own scheme, "
            "or add it as a webhook."
        )
    if service is None:
        raise DeliveryError(
            f"that {scheme}:// address lacks a part, or has a wrong one. Compare it with Apprise's "
            "examples."
        )
    _check_is_remote(type(service), scheme)
    service.optional = False  # or a failure would pass for a delivery
    return service


def _check_is_remote(plugin: type[apprise.NotifyBase], scheme: str) -> None:
    """A service elsewhere takes a host or a key. A desktop, a log or a USB lamp takes neither."""
    tokens = plugin.template_tokens
    is_remote = "host" in tokens or any(token.get("private") for token in tokens.values())
    if not is_remote or plugin.__name__ in _USING_LOCAL_THINGS:
        raise DeliveryError(f"{scheme}:// uses the door's own machine. Choose another service.")
