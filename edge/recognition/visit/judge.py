"""Judging one face in one frame, with a bundle's networks and templates."""

from functools import partial

import numpy as np

from edge.domain.verdict import Reason
from edge.recognition.bundle.contents import Bundle
from edge.recognition.camera.frame import Frame
from edge.recognition.detection.align import CHIP_LANDMARKS, CHIP_SIDE
from edge.recognition.detection.detect import Detector
from edge.recognition.detection.face import Face
from edge.recognition.detection.orientation import is_upturned
from edge.recognition.detection.quality import badly_placed
from edge.recognition.features.sample import Sampler
from edge.recognition.liveness.colour import is_grey
from edge.recognition.liveness.texture import TextureCheck
from edge.recognition.visit.evidence import SUPPORT, Look
from edge.system.errors import BundleError
from edge.system.settings.faces import FacePolicy, Liveness
from edge.system.side_by_side import Start, in_turn


class Judge:
    """Holds the running networks, and remembers nothing."""

    def __init__(
        self, bundle: Bundle, policy: FacePolicy, start: Start = in_turn, *, infrared: bool = False
    ) -> None:
        """With `infrared`, a grey picture is left to the night prompt, and not refused."""
        self._start = start
        self.policy = policy
        self.manifest = bundle.manifest
        self.detector = Detector(bundle.networks.detector)
        self.sample = Sampler(bundle.networks.verifier, bundle.manifest.front_end)
        self.matcher = bundle.matcher
        self.mode = policy.liveness_for(bundle.manifest.liveness)
        self.infrared = infrared and self.mode is not Liveness.OFF
        self._texture = None
        if self.mode.needs_network:
            if bundle.networks.liveness is None:
                raise BundleError(
                    f"liveness `{self.mode}` needs the texture network, which the bundle lacks. "
                    "Train again with --liveness both, or check depth alone with "
                    '`faces.liveness = "turn"`.'
                )
            self._texture = TextureCheck(bundle.networks.liveness)

    def rehearse(self) -> None:
        """Run every network once, so that one which loads but does not fit is found in time."""
        side = 2 * CHIP_SIDE
        pixels = np.random.default_rng(0).integers(64, 192, (side, side, 3), np.uint8)
        face = Face(np.full(2, CHIP_SIDE / 2), CHIP_SIDE, CHIP_SIDE, CHIP_LANDMARKS, 1)
        self.detector.find(pixels, CHIP_SIDE)
        self.objection(Frame(pixels, 0), face)
        sample = self.sample(pixels, face)
        if not isinstance(sample, Reason):
            self.matcher.scores(self.matcher.encoder(sample))

    def not_asking(self, frame: Frame, face: Face) -> Reason | None:
        """Being seen is not asking to come in."""
        height, width = frame.pixels.shape[:2]
        left, top, right, bottom = self.policy.zone
        x, y = (face.centre / (width, height)).clip(0, 1)
        if not (left <= x <= right and top <= y <= bottom):
            return Reason.OUTSIDE_ZONE
        return Reason.TOO_FAR if face.width < self.policy.min_width * width else badly_placed(face)

    def objection(self, frame: Frame, face: Face) -> Reason | None:
        """The texture check's, if that is on."""
        return self._texture.objection(frame.pixels, face) if self._texture else None

    def look(self, frame: Frame, face: Face, *, doubt: bool = True) -> Look | Reason:
        """Without `doubt`, liveness is checked only for a face that could be a resident's."""
        return self.not_asking(frame, face) or self.examine(frame, face, doubt=doubt)

    def examine(self, frame: Frame, face: Face, *, doubt: bool = True) -> Look | Reason:
        """As `look`, wherever the face is."""
        if not self.manifest.people:
            return Reason.NO_MATCH
        in_grey = self.infrared and is_grey(frame.pixels)
        check = (lambda: None) if in_grey else partial(self.objection, frame, face)
        objection = self._start(check) if doubt else check
        sample = self.sample(frame.pixels, face)
        if isinstance(sample, Reason):
            return sample
        features = self.matcher.encoder(sample)
        scores = self.matcher.scores(features)[0]
        matters = doubt or not scores.max() < self.manifest.threshold - SUPPORT
        # Upturned faces look alike to a network, and the detector does not always notice.
        if matters and is_upturned(self.detector, frame.pixels, face):
            return Reason.UPTURNED
        doubted = objection() if matters else None
        return Look(
            frame.time,
            scores,
            doubted,
            features.signatures[0],
            self.matcher.encoder.flaw_of(features, 0),
            in_grey,
        )
