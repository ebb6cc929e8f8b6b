"""A squeezed picture gives the same as the square one, wherever it comes from."""

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from calibration.demo.film import porch
from edge.recognition.camera.capture import open_rtsp_camera
from edge.recognition.camera.files import read_frames
from edge.recognition.camera.source import RtspCamera
from tests.ffmpeg import ffmpeg

SQUEEZE = ["-vf", "scale=352:512,setsar=16/11"]


@pytest.fixture
def square(tmp_path, orl):
    cv2.imwrite(str(path := tmp_path / "square.png"), cv2.resize(porch(orl[0][9]), (512, 512)))
    return path


def is_like(frame, square, quarter_turns=0):
    wanted = np.rot90(cv2.imread(str(square)), quarter_turns)
    return frame.pixels.shape == wanted.shape and cv2.absdiff(frame.pixels, wanted).mean() < 3


@pytest.mark.parametrize("kind", ["mp4", "mkv", "h264", "jpg", "png"])
@pytest.mark.parametrize("squeeze", [SQUEEZE, ["-vf", "scale=512:352,setsar=11/16"]])
def test_a_file(square, kind, squeeze):
    file = ffmpeg(["-i", square, *squeeze], square.with_name(f"squeezed.{kind}"))
    assert is_like(next(read_frames(file)), square)


def test_a_stream(square):
    """FFmpeg reads a stream's header as it does a file's."""
    file = ffmpeg(["-i", square, *SQUEEZE], square.with_suffix(".h264"))
    assert is_like(next(open_rtsp_camera(RtspCamera(str(file)))), square)


def test_a_clip_that_is_also_turned(square):
    clip = ffmpeg(["-i", square, *SQUEEZE], square.with_suffix(".mp4"))
    turn = ["-i", clip, "-c", "copy", "-metadata:s:v", "rotate=90"]
    assert next(read_frames(ffmpeg(turn, square.with_suffix(".mov")))).pixels.shape == (512, 512, 3)


@pytest.mark.parametrize(("density", "shape"), [((16, 11), (512, 512)), ((9, 0), (352, 512))])
def test_a_photo_that_is_also_turned_or_has_a_damaged_header(tmp_path, density, shape):
    exif, photo = Image.Exif(), tmp_path / "photo.jpg"
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (352, 512)).save(photo, exif=exif)
    saved = photo.read_bytes()
    photo.write_bytes(saved[:14] + np.array(density, ">u2").tobytes() + saved[18:])
    assert next(read_frames(photo)).pixels.shape[:2] == shape
