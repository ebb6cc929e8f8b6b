"""Synthetic attacks with a printed photo, filmed before a real scene. A seed fixes each one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import cv2
import numpy as np

from benchmarks.imaging import LIGHTS, Camera
from benchmarks.relief_heads import turned
from benchmarks.staging import (
    PORTRAIT_FACE_WIDTH,
    PORTRAIT_LANDMARKS,
    PORTRAIT_SIDE,
    Scene,
    head_outline,
    in_grey,
)
from edge.recognition.arrays import Floats, Pixels
from edge.recognition.camera.frame import Frame

SECONDS = 3.0
_FOCAL_LENGTH = 550  # pixels: 60° across a 640-pixel frame
_CENTRE = PORTRAIT_SIDE / 2
_RAY_SPACING = 3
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
    RIPPLED = "rippled"
    """Flapping, so that waves run across it."""
    CARRIED = "carried"
    """Bent, and walked up to the camera."""
    HOLED = "holed"
    """Bent, with holes for the eyes and the mouth, behind which a face moves."""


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
    ripple: complex = 0
    """The steepest slope of a wave one face long, and its phase."""
    gloss: float = 0
    """The brightness of a lamp's reflection, in grey levels."""


def kind_of(seed: int) -> tuple[Trick, Edge]:
    """Consecutive seeds take every trick and every edge in turn."""
    return list(Trick)[seed % len(Trick)], list(Edge)[seed % len(Edge)]


def clean(camera: Camera) -> Camera:
    """A good camera in good light. Without such attacks, a lack of noise could pass for life."""
    return replace(camera, frame_rate=15, noise=0.5, exposure=0.004, quality=95)


def flat_attack(
    picture: Pixels, scene: Scene, seed: int, light: str = "colour", *, careful: bool = False
) -> Iterator[Frame]:
    """Whoever is in the scene holds a print before their face, and plays with it. A `careful`
    attacker moves at half the speed, for longer, before a `clean` camera."""
    random = np.random.default_rng(seed)
    trick, edge = kind_of(seed)
    camera = Camera.draw(random, light)
    width = 45 * 3 ** random.random()
    pose_at = _handling(trick, width, random)
    sheet_at = _sheets(picture, trick, edge, width, random)
    camera, seconds, pace = (clean(camera), 5.0, 0.5) if careful else (camera, SECONDS, 1.0)
    for time in camera.times(seconds):
        sheet = sheet_at(pace * time)
        yield _film(sheet, lambda time: pose_at(pace * time), scene, time, camera, random)


def swap(
    picture: Pixels, scene: Scene, seed: int, raised_at: float, light: str = "colour"
) -> Iterator[Frame]:
    """The scene's live person is seen first, and then raises the print over their face."""
    random = np.random.default_rng(seed)
    camera = Camera.draw(random, light)
    width, rising = scene.face_width * random.uniform(1, 1.25), random.uniform(0.1, 0.6)
    held_at = _handling(Trick.MOVED, width, random)
    sheet = _printer(kind_of(seed)[1], width, random)(picture)

    def pose_at(time: float) -> Pose:
        pose, to_go = held_at(time), max(0, raised_at - time) / rising
        return replace(pose, shift=pose.shift / 3 + (0, 2 * width * to_go))

    for time in camera.times(raised_at + 2):
        if time > raised_at - rising:
            yield _film(sheet, pose_at, scene, time, camera, random)
        else:
            yield Frame(LIGHTS[light](scene.at(time)), time)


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
    # Slight movements pass for a head's more easily than wild ones.
    reach *= random.choice((1, 1, 0.4))
    gloss = random.choice((0, random.uniform(20, 110)))

    def pose_at(time: float) -> Pose:
        wave = np.sin(rates * time + phases)
        shift = 0.25 * width * wave[:2] + 0.02 * width * np.sin(9 * rates[:2] * time)
        angles = np.radians(reach) * wave[3:6]
        pose = Pose(shift, width * (1.1 + 0.1 * wave[2]), angles, axis=axis, gloss=gloss)
        if trick is Trick.CARRIED:
            nearness = 1 / (2.5 - 1.5 * min(1, time / (SECONDS - 0.7)))
            return replace(pose, face_width=1.3 * width * nearness, curvature=bulge / 2)
        if trick is Trick.RIPPLED:
            return replace(pose, curvature=bulge / 2, ripple=0.3 * np.exp(2j * rates[6] * time))
        if trick is Trick.FLEXED:
            return replace(pose, curvature=bulge * (0.3 + 0.7 * wave[6]), axis=axis + wave[7] / 2)
        if trick is Trick.CREASED:
            return replace(pose, crease=bulge * (0.6 + 0.2 * wave[8]))
        return replace(pose, curvature=bulge) if trick in (Trick.BENT, Trick.HOLED) else pose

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
    if trick not in (Trick.FINGERED, Trick.HOLED, Trick.CUT, Trick.SLID):
        return lambda _: front
    rate, phase = random.uniform(0.3, 0.8) * 2 * np.pi, random.uniform(0, 2 * np.pi)
    if trick is Trick.HOLED:
        drift = random.normal(0, 2.5, 2)
        return lambda time: _with_holes(front, drift * np.sin(rate * time + phase))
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


def _with_holes(sheet: Pixels, offset: Floats) -> Pixels:
    """The face behind the holes is the pictured one, which fits better than any attacker's."""
    holes = np.zeros(sheet.shape[:2], np.uint8)
    for centre in PORTRAIT_LANDMARKS[:2]:
        cv2.ellipse(holes, (centre.tolist(), (26, 14), 0), (1,), -1)
    cv2.ellipse(holes, (PORTRAIT_LANDMARKS[3:].mean(axis=0).tolist(), (48, 18), 0), (1,), -1)
    behind = cv2.warpAffine(sheet, np.column_stack([np.eye(2), offset]), (PORTRAIT_SIDE,) * 2)
    return cv2.copyTo(behind, holes, sheet.copy())


def _film(
    sheet: Pixels,
    pose_at: Callable[[float], Pose],
    scene: Scene,
    time: float,
    camera: Camera,
    random: np.random.Generator,
) -> Frame:
    pose = pose_at(time)
    cells = round(1.7 * pose.face_width / _RAY_SPACING)
    side = 2 * cells * _RAY_SPACING
    rays = (np.arange(-cells, cells, dtype=np.float32) + 0.5) * _RAY_SPACING
    traced = _trace(pose, rays + np.float32(pose.shift[0]), rays + np.float32(pose.shift[1]))
    layer = cv2.remap(sheet, cv2.resize(traced, (side, side)), None, cv2.INTER_LINEAR)  # type: ignore[call-overload, unused-ignore]
    light = 0.65 + 0.35 * np.cos(pose.angles[1] - 0.3) * np.cos(pose.angles[0])
    layer = cv2.multiply(layer, (light, light, light, 1))  # type: ignore[call-overload, unused-ignore]
    if pose.gloss:  # the reflection slides over the sheet as it tilts
        apart = (traced - _CENTRE - 150 * pose.angles[1::-1]) / (22, 45)
        glare = (pose.gloss * np.exp(-(apart**2).sum(axis=2))).astype(np.uint8)
        glare = cv2.min(cv2.resize(glare, (side, side)), cv2.extractChannel(layer, 3))
        layer = cv2.add(layer, cv2.merge([glare, glare, glare, np.zeros_like(glare)]))
    velocity = (pose_at(time + 0.01).shift - pose.shift) / 0.01
    corner = scene.nose + pose.shift - side / 2
    return Frame(camera.film(scene.at(time), layer, corner, velocity, random), time)


def _trace(pose: Pose, columns: Floats, rows: Floats) -> Floats:
    """Where on the sheet each of a square of the camera's rays lands, in true perspective."""
    slope = pose.curvature * _ARC / PORTRAIT_FACE_WIDTH + pose.crease / 2 * np.tanh(_ARC / 3)
    slope += (pose.ripple * np.exp(2j * np.pi * _ARC / PORTRAIT_FACE_WIDTH)).real
    profile = np.cumsum(np.exp(1j * slope)) * (_ARC[1] - _ARC[0])
    profile -= profile[len(_ARC) // 2]

    # In the sheet's own axes (across the bend, along it, away), this is a problem in the plane.
    cos, sin = np.cos(pose.axis), np.sin(pose.axis)
    bend = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    to_sheet = bend @ cv2.Rodrigues(pose.angles)[0]
    eye = to_sheet @ -np.array([*pose.shift, _FOCAL_LENGTH]) * PORTRAIT_FACE_WIDTH / pose.face_width
    across, along, away = (
        a * columns + (b * rows[:, None] + c * _FOCAL_LENGTH) for a, b, c in to_sheet.tolist()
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
