"""Pictures as people really save them."""

import os
import struct
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from calibration.demo.film import porch, write_film
from edge.recognition.camera.files import read_frames
from edge.system.errors import UnreadableError
from tests.program import identify

TURNS = {3: Image.Transpose.ROTATE_180, 6: Image.Transpose.ROTATE_90, 8: Image.Transpose.ROTATE_270}


def turned(picture, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return picture.transpose(TURNS[orientation]), exif


def save_turned(orientation, kind):
    def save(picture, path):
        stored, exif = turned(picture, orientation)
        stored.save(path, kind, exif=exif)

    return save


def save_heic(picture, path):
    stored, exif = turned(picture, 6)
    pillow_heif.from_pillow(stored).save(path, exif=exif.tobytes())


def deep(picture):
    return Image.fromarray(np.asarray(picture.convert("L")).astype(np.uint16) * 257)


COLOUR = {
    "jpeg": lambda p, path: p.save(path, "JPEG", progressive=True),
    "png": lambda p, path: p.save(path, "PNG"),
    "webp": lambda p, path: p.save(path, "WEBP"),
    "gif": lambda p, path: p.save(path, "GIF"),
    "avif": lambda p, path: p.save(path, "AVIF"),
    "heic": save_heic,
    "alpha": lambda p, path: p.convert("RGBA").save(path, "PNG"),
    "palette alpha": lambda p, path: p.convert("RGBA").quantize().save(path, "PNG"),
    "cmyk": lambda p, path: p.convert("CMYK").save(path, "JPEG"),
    "gain map": lambda p, path: p.save(path, "MPO", save_all=True, append_images=[p.reduce(4)]),
    "turned webp": save_turned(6, "WEBP"),
    "turned tiff": save_turned(6, "TIFF"),
    **{f"turned {way}": save_turned(way, "JPEG") for way in TURNS},
}
GREY = {
    "pgm": lambda p, path: p.convert("L").save(path, "PPM"),
    "grey alpha": lambda p, path: p.convert("LA").save(path, "PNG"),
    "16-bit png": lambda p, path: deep(p).save(path, "PNG"),
    "16-bit pgm": lambda p, path: deep(p).save(path, "PPM"),
    "16-bit tiff": lambda p, path: deep(p).save(path, "TIFF"),
}


@pytest.mark.parametrize("form", [*COLOUR, *GREY])
def test_every_form_gives_the_same_upright_picture(form, orl, tmp_path):
    bgr = porch(orl[0][0], left=20)
    if form in COLOUR:
        bgr = (bgr * (0.4, 0.7, 1)).astype(np.uint8)
    (COLOUR | GREY)[form](Image.fromarray(bgr[..., ::-1]), tmp_path / "no extension")
    [frame] = read_frames(tmp_path / "no extension")
    assert frame.pixels.dtype == np.uint8
    assert np.abs(frame.pixels - bgr.astype(int)).mean() < 3


@pytest.mark.parametrize("size", [(3000, 4000), (6120, 8160)])
def test_a_phone_portrait_is_recognised(size, orl, orl_household, tmp_path):
    with Image.open(orl[0][9]) as face:
        stored, exif = turned(face.resize(size).convert("RGB"), 6)
    stored.save(tmp_path / "IMG.JPG", exif=exif)
    assert identify(orl_household.bundle, tmp_path / "IMG.JPG")[0]["person"] == "first"


def test_a_huge_picture_is_refused_from_its_header(tmp_path):
    Image.new("L", (8, 8)).save(tmp_path / "huge.png")
    png = bytearray((tmp_path / "huge.png").read_bytes())
    png[16:24] = struct.pack(">II", 30_000, 30_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "huge.png").write_bytes(png)
    with pytest.raises(UnreadableError, match="limit of 200 megapixels"):
        next(read_frames(tmp_path / "huge.png"))


def test_an_animated_gif_is_a_clip_on_its_own_clock(tmp_path):
    first, *rest = (Image.new("RGB", (32, 32), colour) for colour in ("red", "lime", "blue"))
    first.save(tmp_path / "a.gif", save_all=True, append_images=rest, duration=[50, 200, 50])
    frames = list(read_frames(tmp_path / "a.gif"))
    assert [frame.time for frame in frames] == pytest.approx([0, 0.05, 0.25])
    assert [frame.pixels[0, 0].argmax() for frame in frames] == [2, 1, 0]


@pytest.mark.parametrize("name", [b"caf\xe9.avi", b"pipe:0", b"frame%03d.AVI"])
def test_a_clips_name_is_only_a_name(name, tmp_path, monkeypatch):
    write_film(tmp_path / "clip.avi", [(porch(None), 1)])
    monkeypatch.chdir(tmp_path)
    frames = list(read_frames((tmp_path / "clip.avi").rename(os.fsdecode(name))))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(15) / 15)
