"""Making templates, and putting other people's into a bundle."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import msgspec
import numpy as np

from edge.recognition.arrays import Floats
from edge.recognition.bundle.contents import Bundle
from edge.recognition.features.encoder import Encoder
from edge.recognition.features.sample import Samples
from edge.recognition.scoring.normalisation import threshold
from edge.recognition.scoring.templates import Templates


def templates_of(people: Collection[Sequence[Samples]], encoder: Encoder) -> Templates:
    """`people` holds each person's samples, file by file. There may be nobody."""
    # Filled in place: those of a large site are most of the trainer's memory.
    blank = Templates.of(encoder.blank(), np.ones((1, 1), np.float32))
    templates = Templates(*(np.empty((len(people), *c.shape[1:]), np.float32) for c in blank))
    for row, files in enumerate(people):
        template = Templates.of(encoder(Samples.join(files)), _one_vote_per_file(files))
        for column, own in zip(templates, template, strict=True):
            column[row] = own[0]
    return templates


def _housing(bundle: Bundle, people: tuple[str, ...], templates: Templates) -> Bundle:
    """The threshold follows the household's size, and keeps any margin that the trainer added."""
    old = bundle.manifest
    before, after = (threshold(old.stranger_rate, len(names)) for names in (old.people, people))
    bar = old.threshold + (after - before)
    manifest = msgspec.structs.replace(old, people=people, threshold=bar)
    return replace(bundle, manifest=manifest, matcher=replace(bundle.matcher, templates=templates))


def _one_vote_per_file(files: Sequence[Samples]) -> Floats:
    """A clip's frames are nearly one picture, and must not outvote the photos."""
    frames = np.array([len(samples.maps) for samples in files])
    return np.repeat(1 / (frames * len(files)), frames)[None].astype(np.float32)


def pack_templates(templates: Templates) -> Iterator[bytes]:
    """Each person's row of every column, as little-endian 32-bit floats."""
    for row in zip(*templates, strict=True):
        yield b"".join(np.asarray(part, "<f4").tobytes() for part in row)


def unpack_templates(like: Templates, packed: Collection[bytes]) -> Templates:
    """Whatever follows a row's last column is ignored."""
    shapes = [column.shape[1:] for column in like]
    templates = Templates(*(np.empty((len(packed), *shape), np.float32) for shape in shapes))
    *ends, length = np.cumsum([np.prod(shape, dtype=int) for shape in shapes])
    for row, vector in enumerate(packed):
        parts = np.split(np.frombuffer(vector, "<f4", length), ends)
        for column, part, shape in zip(templates, parts, shapes, strict=True):
            column[row] = part.reshape(shape)
    return templates


def with_templates(bundle: Bundle, packed: Mapping[str, bytes]) -> Bundle:
    """With these people in place of its own."""
    templates = unpack_templates(bundle.matcher.templates, packed.values())
    return _housing(bundle, tuple(packed), templates)
