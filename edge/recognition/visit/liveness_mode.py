"""The liveness mode that a bundle asks of a real lock. Free of numpy."""

import msgspec

from edge.recognition.bundle.archive import Manifest
from edge.system.settings.faces import Liveness


def for_real_pins(manifest: Manifest) -> Manifest:
    """The first trainer wrote `passive` unless told otherwise, so in its bundles that is nobody's
    choice. door.toml can still ask for it."""
    is_unchosen = manifest.trained_as == 1 and manifest.liveness is Liveness.PASSIVE
    return msgspec.structs.replace(manifest, liveness=Liveness.BOTH) if is_unchosen else manifest
