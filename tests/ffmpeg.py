"""Encoding pictures as a network camera does, with the ffmpeg program."""

import shutil
import subprocess

import pytest


def ffmpeg(arguments, target, feed=b""):
    program = shutil.which("ffmpeg") or pytest.skip("needs Debian's ffmpeg")
    subprocess.run([program, "-v", "error", *map(str, arguments), target], input=feed, check=True)
    return target


def h264(target, pictures, options):
    """At 15 frames a second."""
    height, width = pictures[0].shape[:2]
    source = f"-f rawvideo -pix_fmt bgr24 -s {width}x{height} -r 15 -i -"
    codec = f"-c:v libx264 -preset veryfast -pix_fmt yuv420p -threads 1 {options}"
    return ffmpeg(f"{source} {codec}".split(), target, b"".join(map(bytes, pictures)))
