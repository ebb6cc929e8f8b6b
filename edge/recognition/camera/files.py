"""Decoding photos and clips. The content decides which a file is, never its name."""

import itertools
import warnings
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError

from edge.recognition.arrays import Pixels
from edge.recognition.camera.frame import Frame
from edge.recognition.camera.geometry import pixel_aspect, video_pixel_aspect, with_square_pixels
from edge.system.errors import UnreadableError

MAX_PIXELS = 200_000_000
WORKING_SIDE = 1600
"""Larger pictures shrink by a whole factor, keeping at least this on the long side."""

# Left to itself Pillow would also hand PostScript to Ghostscript.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "PPM", "AVIF", "HEIF", "BMP", "TIFF")
# The further frames of a phone's JPEG or HEIC are depth and gain maps, not an animation.
_ANIMATED_FORMATS = ("GIF", "PNG", "WEBP")
_QUARTER_TURNS = (5, 6, 7, 8)  # EXIF orientations
_TEXT_AS_VIDEO = cv2.VideoWriter.fourcc(*"ansi")  # FFmpeg will film a .txt file

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = None  # MAX_PIXELS takes its place
warnings.filterwarnings("ignore", module="PIL")  # odd palettes and EXIF: nothing to act on


def read_frames(path: Path) -> Iterator[Frame]:
    """A photo's one frame, or a clip's frames on its own clock. Upright, 8-bit BGR."""
    try:
        if path.exists() and not path.is_file():  # opening a pipe would wait for ever
            raise UnreadableError("not a regular file")
        with Image.open(path, formats=_FORMATS) as picture:
            yield from _picture_frames(picture)
    except UnidentifiedImageError:
        yield from _video_frames(path)
    except UnreadableError:
        raise
    except Exception as error:  # decoders raise many kinds on damaged input
        cause = getattr(error, "strerror", None) or f"damaged picture ({str(error).strip()})"
        raise UnreadableError(cause) from error


def _picture_frames(picture: Image.Image) -> Iterator[Frame]:
    _check_size(*picture.size)
    aspect = _pixel_aspect(picture)
    if picture.format in _ANIMATED_FORMATS and getattr(picture, "is_animated", False):
        clock = 0.0
        for frame in ImageSequence.Iterator(picture):
            _check_size(*frame.size)
            yield Frame(with_square_pixels(_to_pixels(frame), aspect), clock, is_footage=True)
            clock += (frame.info.get("duration") or 100) / 1000
    else:
        shrink = max(1, max(picture.size) // WORKING_SIDE)
        picture.draft(None, (picture.width // shrink or 1, picture.height // shrink or 1))
        if aspect != 1 and picture.getexif().get(ExifTags.Base.Orientation) in _QUARTER_TURNS:
            aspect = 1 / aspect
        ImageOps.exif_transpose(picture, in_place=True)
        yield Frame(with_square_pixels(_to_pixels(picture), aspect), 0.0)


def _pixel_aspect(picture: Image.Image) -> float:
    """As FFmpeg records it in a JPEG or a PNG: two densities with no unit."""
    info = picture.info
    key = "jfif_density" if info.get("jfif_unit") == 0 else "aspect"
    return pixel_aspect(*info[key]) if isinstance(info.get(key), tuple) else 1


def _to_pixels(picture: Image.Image) -> Pixels:
    if picture.mode.startswith("I"):  # Pillow clips 16-bit grey where it should scale
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    shrink = max(1, max(picture.size) // WORKING_SIDE)
    rgb = picture if picture.mode == "RGB" else picture.convert("RGB")  # convert always copies
    return cv2.cvtColor(np.asarray(rgb.reduce(shrink)), cv2.COLOR_RGB2BGR)


def _video_frames(path: Path) -> Iterator[Frame]:
    with path.open("rb") as file:
        name = str(path.absolute())  # or FFmpeg could take it for an address
        if any("\udc80" <= letter <= "\udcff" for letter in name):  # not UTF-8: OpenCV would crash
            name = f"/dev/fd/{file.fileno()}"
        video = cv2.VideoCapture(name, cv2.CAP_FFMPEG)
    try:
        _check_size(video.get(cv2.CAP_PROP_FRAME_WIDTH), video.get(cv2.CAP_PROP_FRAME_HEIGHT))
        period = 1 / np.clip(video.get(cv2.CAP_PROP_FPS) or 25, 1, 240)
        clock, aspect = -period, video_pixel_aspect(video)
        for count in itertools.count():
            decoded, pixels = video.read()
            if not decoded or video.get(cv2.CAP_PROP_FOURCC) == _TEXT_AS_VIDEO:
                if count == 0:
                    raise UnreadableError("not a picture or a clip")
                return
            stamp = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
            clock = stamp if stamp > clock else clock + period  # raw H.264 has no stamps
            yield Frame(with_square_pixels(pixels, aspect), float(clock), is_footage=True)
    finally:
        video.release()


def _check_size(width: float, height: float) -> None:
    if width * height > MAX_PIXELS:
        raise UnreadableError(
            f"{width:.0f}×{height:.0f} is past the limit of {MAX_PIXELS // 10**6} megapixels; "
            "save a smaller copy"
        )
