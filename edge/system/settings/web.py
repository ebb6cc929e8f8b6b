"""The `[web]` table of door.toml. The control process imports this, so it stays light."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_address

import msgspec

_LISTEN = re.compile(r"(?:\[(?P<six>[^]]+)\]|(?P<four>[^:]+)):(?P<port>[0-9]{1,5})")
HOST_NAME = re.compile(r"(?=.{1,253}\Z)[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*", re.I | re.A)


class WebSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    listen: str = "127.0.0.1:8080"
    tls: bool | None = None
    """By default, beyond loopback or with a certificate."""
    certificate: str | None = None
    key: str | None = None
    names: tuple[str, ...] = ()
    """By which the page is reached, besides the device's own."""
    health: bool = False
    """Tell anyone at /healthz whether the door is well."""

    def __post_init__(self) -> None:
        if not self.endpoint[0].is_loopback and not self.uses_tls:
            raise ValueError("beyond loopback the page needs TLS; remove `tls = false`")
        if (self.certificate is None) != (self.key is None):
            raise ValueError("`certificate` and `key` go together")
        for name in self.names:
            if not (HOST_NAME.fullmatch(name) or as_address(name)):
                raise ValueError(f"`names` takes bare names like 'door.example.org', not {name!r}")

    @property
    def endpoint(self) -> tuple[IPv4Address | IPv6Address, int]:
        found = _LISTEN.fullmatch(self.listen.replace("localhost:", "127.0.0.1:"))
        address = as_address(found["six"] or found["four"]) if found else None
        if not (found and address and 0 < int(found["port"]) < 1 << 16):
            raise ValueError("`listen` is an address and a port, like '127.0.0.1:8080'")
        return address, int(found["port"])

    @property
    def uses_tls(self) -> bool:
        if self.tls is None:
            return self.certificate is not None or not self.endpoint[0].is_loopback
        return self.tls


def as_address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text.partition("%")[0])
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
