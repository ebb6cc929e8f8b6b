"""A camera's address holds its password, so on an encrypted door it is encrypted."""

from edge.recognition.camera.source import RtspCamera, Source
from edge.system.at_rest.settings import reveal


def revealed_source(source: Source) -> Source:
    return RtspCamera(reveal(source.address)) if isinstance(source, RtspCamera) else source
