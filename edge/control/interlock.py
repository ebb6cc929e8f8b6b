"""What may drive a real lock: by real pins, or as a smart lock."""

from edge.recognition.bundle.archive import Manifest
from edge.recognition.camera.source import Source, VideoFile
from edge.system.errors import InstallerError
from edge.system.settings.config import Config, ConfigError
from edge.system.settings.faces import Liveness


class UnfitForPinsError(InstallerError, ConfigError):
    """The door would open for a picture."""


def check_fit_for_real_pins(manifest: Manifest, source: Source | None, config: Config) -> None:
    if manifest.demo:
        lock = "a smart lock" if config.smart_lock else "real pins"
        raise UnfitForPinsError(
            f"a demo bundle opens for published photos, so it never drives {lock}.",
            "Use --mock-gpio, or train a bundle on your own photos.",
        )
    liveness = config.faces.liveness_for(manifest.liveness)
    if liveness is Liveness.OFF and not config.overrides.allow_liveness_off:
        raise _needs_override("with liveness off, a photo opens the door", "allow_liveness_off")
    if isinstance(source, VideoFile) and not config.overrides.allow_video_file:
        raise _needs_override("a video file opens the door with nobody there", "allow_video_file")


def _needs_override(hazard: str, key: str) -> ConfigError:
    return UnfitForPinsError(
        f"{hazard}.",
        f"Use --mock-gpio, or accept that with `{key} = true` under [overrides] in door.toml.",
    )
