"""A door's invitation, as one line of text. It pins the hub's key and the broker's certificate."""

import base64
import zlib

import msgspec

from edge.domain.site_records import Contact, Hub, SiteDoor
from edge.system.errors import FacelatchError

_PREFIX = "facelatch-site-1:"


def encode_invitation(hub: Hub, door: SiteDoor) -> str:
    keys = hub.keys
    contact = Contact(
        hub.address, keys.certificate, keys.public_key, door.id, door.name, door.key, door.password
    )
    packed = msgspec.msgpack.encode(contact)
    return _PREFIX + base64.urlsafe_b64encode(packed + zlib.crc32(packed).to_bytes(4)).decode()


def decode_invitation(text: str) -> Contact:
    """A mail program may have broken the line, or put words before it."""
    _, found, code = "".join(text.split()).partition(_PREFIX)
    if not found:
        raise FacelatchError("that is no invitation. Make one at the hub: facelatch site invite.")
    try:
        data = base64.urlsafe_b64decode(code + "==")
        if zlib.crc32(data[:-4]).to_bytes(4) == data[-4:]:
            return msgspec.msgpack.decode(data[:-4], type=Contact)
    except (ValueError, msgspec.DecodeError):
        pass
    raise FacelatchError("that invitation is cut short or changed. Copy all of it again.")
