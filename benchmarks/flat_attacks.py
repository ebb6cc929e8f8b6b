"""Synthetic attacks with a printed photo, filmed before a real scene. A seed fixes each one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import cv2
import numpy as np

from benchmarks.relief_heads import turned
from benchmarks.staging import (
    PORTRAIT_FACE_WIDTH,
    PORTRAIT_SIDE,
    Scene,
    Sensor,
    head_outline,
    in_grey,
)
from edge.recognition.arrays import Floats, Pixels
from edge.recognition.camera.frame import Frame

SECONDS = 2.0
_FOCAL_LENGTH = 550  # pixels: 60° across a 640-pixel frame
_CENTRE = PORTRAIT_SIDE / 2
_RAY_SPACING = 2
_ARC = np.linspace(-0.75, 0.75, 301) * PORTRAIT_SIDE


class Trick(StrEnum):
    MOVED = "moved"
    TILTED = "tilted"
    BENT = "bent"
    FLEXED = "flexed"
    """The bend changes, and so does its axis."""
    CREASED = "creased"
    """Folded along a line through the nose."""
    FINGERED = "fingered"
    """Tilted, while a finger crosses the nose."""
    CUT = "cut"
    """A frontal photo and a turned one change places between frames."""
    SLID = "slid"
    """One of those is drawn aside from the other."""


class Edge(StrEnum):
    BORDER = "border"
    BORDERLESS = "borderless"
    CUT_OUT = "cut-out"


@dataclass(frozen=True)
class Pose:
    shift: Floats
    """Of the nose, in the frame's pixels."""
    face_width: float
    angles: Floats
    """Pitch, yaw and roll, in radians."""
    curvature: float = 0
    """Radians per face width. Positive bulges towards the camera."""
    crease: float = 0
    """Radians."""
    axis: float = 0
    """Of the bend, in radians from upright."""


def kind_of(seed: int) -> tuple[Trick, Edge]:
    """Consecutive seeds take every trick and every edge in turn."""
    return list(Trick)[seed % len(Trick)], list(Edge)[seed % len(Edge)]


def flat_attack(picture: Pixels, scene: Scene, seed: int) -> Iterator[Frame]:
    """Whoever is in the scene holds a print before their face, and plays with it."""
    random = np.random.default_rng(seed)
    trick, edge = kind_of(seed)
    sensor = Sensor.draw(random)
    pose_at = _handling(trick, random.uniform(45, 110), random)
    sheet_at = _sheets(picture, trick, edge, pose_at(0).face_width, random)
    for time in sensor.times(SECONDS):
        yield Frame(_film(sheet_at(time), pose_at(time), scene, time, sensor, random), time)


def swap(picture: Pixels, scene: Scene, seed: int, raised_at: float) -> Iterator[Frame]:
    """The scene's live person is seen first, and then raises the print over their face."""
    random = np.random.default_rng(seed)
    sensor = Sensor.draw(random)
    width, rising = scene.face_width * random.uniform(1, 1.25), random.uniform(0.1, 0.6)
    pose_at = _handling(Trick.MOVED, width, random)
    sheet = _printer(kind_of(seed)[1], width, random)(picture)
    for time in sensor.times(raised_at + SECONDS):
        to_go = max(0, raised_at - time) / rising
        pixels = scene.at(time)
        if to_go < 1:
            pose = pose_at(time)
            pose = replace(pose, shift=pose.shift / 3 + (0, 2 * width * to_go))
            pixels = _film(sheet, pose, scene, time, sensor, random)
        yield Frame(pixels, time)


def _handling(trick: Trick, width: float, random: np.random.Generator) -> Callable[[float], Pose]:
    rates, phases = random.uniform(0.25, 0.8, 9) * 2 * np.pi, random.uniform(0, 2 * np.pi, 9)
    gentle = trick in (Trick.MOVED, Trick.CUT, Trick.SLID)
    reach = (
        random.uniform((0, 0, 0), (8, 8, 20))
        if gentle
        else random.uniform((0, 25, 0), (35, 65, 15))
    )
    # Half are upright, the axis that best imitates a head.
    axis = random.choice((random.normal(0, 0.1), random.uniform(-np.pi / 2, np.pi / 2)))
    bulge = random.choice((1, 1, -1)) * random.uniform(0.4, 2)

    def pose_at(time: float) -> Pose:
        wave = np.sin(rates * time + phases)
        pose = Pose(
            0.25 * width * wave[:2], width * (1.1 + 0.1 * wave[2]), np.radians(reach) * wave[3:6]
        )
        if trick is Trick.FLEXED:
            return replace(pose, curvature=bulge * (0.3 + 0.7 * wave[6]), axis=axis + wave[7] / 2)
        if trick is Trick.CREASED:
            return replace(pose, crease=bulge * (0.6 + 0.2 * wave[8]), axis=axis)
        return replace(pose, curvature=bulge, axis=axis) if trick is Trick.BENT else pose

    return pose_at


def _printer(edge: Edge, width: float, random: np.random.Generator) -> Callable[[Pixels], Pixels]:
    """Makes BGRA sheets, with a print's weak blacks, dull colours and tint."""
    black, white = random.uniform(10, 45), random.uniform(190, 245) * random.uniform(0.94, 1, 3)
    saturation, gamma = random.uniform(0.6, 1), random.uniform(0.8, 1.2)
    tones = (black + np.linspace(0, 1, 256)[:, None, None] ** gamma * (white - black)).astype(
        np.uint8
    )
    half_size = random.uniform((85, 125), (170, 180))
    beyond = (np.abs(np.indices((PORTRAIT_SIDE,) * 2).T - _CENTRE) - half_size).max(axis=2)
    inside = beyond < (16 if edge is Edge.BORDER else 0)
    if edge is Edge.CUT_OUT:
        inside = head_outline(random.uniform(0.8, 1.1)) > 0

    def run_off(picture: Pixels) -> Pixels:
        grey = in_grey(Frame(picture, 0)).pixels
        ink = cv2.addWeighted(picture, saturation, grey, 1 - saturation, 0)
        if edge is Edge.BORDER:
            ink[beyond >= 0] = 255
        sheet: Pixels = cv2.cvtColor(cv2.LUT(ink, tones), cv2.COLOR_BGR2BGRA) * inside[..., None]
        return cv2.GaussianBlur(sheet, (0, 0), 0.4 * PORTRAIT_FACE_WIDTH / width)

    return run_off


def _sheets(
    picture: Pixels, trick: Trick, edge: Edge, width: float, random: np.random.Generator
) -> Callable[[float], Pixels]:
    """What the held surface shows at each moment."""
    run_off = _printer(edge, width, random)
    front = run_off(picture)
    if trick not in (Trick.FINGERED, Trick.CUT, Trick.SLID):
        return lambda _: front
    rate, phase = random.uniform(0.3, 0.8) * 2 * np.pi, random.uniform(0, 2 * np.pi)
    if trick is Trick.FINGERED:
        reach = random.uniform(10, 50)
        return lambda time: _with_finger(front, reach * np.sin(rate * time + phase))
    # Made from the same photo, the two match better than any real pair would.
    back = run_off(turned(picture, random.choice((-1, 1)) * random.uniform(20, 35)))
    if trick is Trick.CUT:
        return lambda time: front if np.sin(2 * rate * time + phase) > 0 else back
    bearing, carried = random.uniform(0, 2 * np.pi), random.random() < 0.5
    direction = np.array([np.cos(bearing), np.sin(bearing)])
    along = ((np.indices((PORTRAIT_SIDE,) * 2).T - _CENTRE) @ direction).astype(np.float32)

    def slid(time: float) -> Pixels:
        drawn = 70 * (1 + np.sin(rate * time + phase))
        shift = np.column_stack([np.eye(2), direction * drawn * carried])
        over = cv2.warpAffine(front, shift, (PORTRAIT_SIDE,) * 2)
        covers = (along > drawn - 70) & (over[..., 3] > 250)
        return cv2.copyTo(over, covers.astype(np.uint8), back.copy())

    return slid


def _with_finger(sheet: Pixels, offset: float) -> Pixels:
    x, tip = round(_CENTRE + offset), round(_CENTRE)
    skin = sheet[tip - 8 : tip, tip - 4 : tip + 4].mean(axis=(0, 1))
    covered = sheet.copy()
    for thickness, light in ((17, 0.7), (11, 1)):
        colour = (skin * (light, light, light, 1)).tolist()
        cv2.line(covered, (x, tip), (x, tip + 100), colour, thickness, cv2.LINE_AA)
    return covered


def _film(
    sheet: Pixels,
    pose: Pose,
    scene: Scene,
    time: float,
    sensor: Sensor,
    random: np.random.Generator,
) -> Pixels:
    cells = round(2 * pose.face_width / _RAY_SPACING)
    side = 2 * cells * _RAY_SPACING
    rays = (np.arange(-cells, cells, dtype=np.float32) + 0.5) * _RAY_SPACING
    places = cv2.resize(_trace(pose, rays), (side, side))
    layer = cv2.remap(sheet, places[..., 0], places[..., 1], cv2.INTER_LINEAR)
    light = 0.65 + 0.35 * np.cos(pose.angles[1] - 0.3) * np.cos(pose.angles[0])
    layer = cv2.transform(layer, np.diag([light, light, light, 1]))
    return sensor.lay(scene.at(time), layer, scene.nose - side / 2, random)


def _trace(pose: Pose, rays: Floats) -> Floats:
    """Where on the sheet each of a square of the camera's rays lands, in true perspective."""
    slope = pose.curvature * _ARC / PORTRAIT_FACE_WIDTH + pose.crease / 2 * np.tanh(_ARC / 3)
    profile = np.cumsum(np.exp(1j * slope)) * (_ARC[1] - _ARC[0])
    profile -= profile[len(_ARC) // 2]

    # In the sheet's own axes (across the bend, along it, away), this is a problem in the plane.
    cos, sin = np.cos(pose.axis), np.sin(pose.axis)
    bend = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    to_sheet = bend @ cv2.Rodrigues(pose.angles)[0]
    eye = to_sheet @ -np.array([*pose.shift, _FOCAL_LENGTH]) * PORTRAIT_FACE_WIDTH / pose.face_width
    across, along, away = (
        a * rays + (b * rays[:, None] + c * _FOCAL_LENGTH) for a, b, c in to_sheet.tolist()
    )
    bearing = np.arctan2(profile.real - eye[0], profile.imag - eye[2])
    hidden = np.flatnonzero(np.diff(bearing) <= 0)
    middle = len(_ARC) // 2
    first = hidden[hidden < middle].max(initial=-1) + 1
    visible = slice(first, hidden[hidden >= middle].min(initial=len(_ARC)) + 1)
    distance = np.abs(profile - complex(eye[0], eye[2]))
    hit = np.interp(
        np.arctan2(across, away), bearing[visible], (_ARC + 1j * distance)[visible], 1e5, 1e5
    )
    lengthwise = eye[1] + along * hit.imag / np.hypot(across, away)
    places = np.dstack([hit.real, lengthwise]).astype(np.float32)
    unbend = np.column_stack([bend[:2, :2].T, (_CENTRE, _CENTRE)])
    return np.asarray(cv2.transform(places, unbend), np.float32)
